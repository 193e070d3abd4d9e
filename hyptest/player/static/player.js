// Shows a demo: native controls over frames that Python computed. It does no statistics.
// A state lists each control's position, and a frame is a backdrop's address and some HTML.
// This is not a module, because a page at a file: address cannot load one.

globalThis.hyptest = (() => {
  function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  const outline = (node) => `${node.nodeName} ${node.getAttributeNames?.()}`;

  // Make `old`'s children like `fresh`'s, in place, so that a browser paints only what has moved.
  function patch(old, fresh) {
    const wanted = [...fresh.childNodes];
    while (old.childNodes.length > wanted.length) old.lastChild.remove();
    for (const [k, node] of wanted.entries()) {
      const held = old.childNodes[k];
      if (!held) old.append(node);
      else if (outline(held) !== outline(node)) held.replaceWith(node);
      else if (!held.isEqualNode(node)) {
        held.nodeValue = node.nodeValue;
        for (const { name, value } of node.attributes ?? []) {
          if (held.getAttribute(name) !== value) held.setAttribute(name, value);
        }
        patch(held, node);
      }
    }
  }

  function nearestStop({ stops }, position) {
    const distance = (stop) => Math.abs(stop - position);
    return (
      stops?.reduce((best, stop) => (distance(stop) < distance(best) ? stop : best)) ?? position
    );
  }

  // The stop beside `position`, in the direction of `sign`.
  function nextStop({ stops, labels }, position, sign) {
    if (!stops) return Math.max(0, Math.min(labels.length - 1, position + sign));
    return stops[stops.indexOf(position) + sign] ?? position;
  }

  const withMinus = (label) => label.replace(/^-(?=\d)/, "−");

  // Each kind of control gives its element and a function that shows a position on it.
  // `move` takes a function from the present position to the new one.
  const kinds = {
    slider(control, move) {
      const { description, labels } = control;
      const input = element("input", { type: "range", max: labels.length - 1 });
      const value = element("b", { ariaHidden: "true" });
      // Room for the widest label keeps the track still under the pointer.
      value.style.minWidth = `${labels.reduce((most, { length }) => Math.max(most, length), 0)}ch`;
      let dragging = false;
      input.onpointerdown = () => {
        dragging = true;
      };
      input.onkeydown = input.onblur = () => {
        dragging = false;
      };
      // A key moves the handle by one position, which on a thinned slider means one stop.
      input.oninput = () =>
        move((from) => {
          const step = input.valueAsNumber - from;
          const stepped = !dragging && Math.abs(step) === 1;
          return stepped ? nextStop(control, from, step) : nearestStop(control, from + step);
        });
      const show = (position) => {
        input.value = position;
        value.textContent = withMinus(labels[position]);
        input.setAttribute("aria-valuetext", value.textContent);
      };
      return [element("label", {}, element("span", {}, description), input, value), show];
    },

    menu({ description, labels }, move) {
      const select = element("select", {}, ...labels.map((label) => new Option(label)));
      select.onchange = () => move(() => select.selectedIndex);
      const show = (position) => {
        select.selectedIndex = position;
      };
      return [element("label", {}, element("span", {}, description), select), show];
    },

    switch({ description }, move) {
      const input = element("input", { type: "checkbox" });
      input.onchange = () => move(() => Number(input.checked));
      const show = (position) => {
        input.checked = position === 1;
      };
      return [element("label", {}, input, description), show];
    },

    // A recording holds only a few samples, so its button says which one is on show.
    sample({ description, stops }, move) {
      const count = element("small");
      const button = element("button", { type: "button" }, description, count);
      button.onclick = () => move((from) => (from + 1) % (stops?.length ?? Infinity));
      const show = (position) => {
        count.textContent = stops ? ` ${position + 1}/${stops.length}` : "";
      };
      return [button, show];
    },
  };

  // On a phone a whole figure is small. Enlarged, it scrolls sideways under the controls.
  function enlarger() {
    const button = element("button", { type: "button", className: "ht-enlarge" }, "Enlarge");
    button.onclick = () => {
      const enlarged = button.closest(".ht-player").classList.toggle("ht-enlarged");
      button.textContent = enlarged ? "Shrink" : "Enlarge";
    };
    return button;
  }

  // A demo in the page. `frameAt(state)` gives a promise of a frame. `still`, if given, is
  // the picture and read-out to show until the first frame comes.
  class Player {
    onmove = () => {};
    #drawn = null;
    #drawing = false;
    #backdrop = "";

    constructor({ alt, controls }, frameAt, still = []) {
      Object.assign(this, { alt, controls, frameAt });
      const bar = element("div", { className: "ht-bar" });
      const buttons = element("div", { className: "ht-actions" }, enlarger());
      this.shows = controls.map((control, k) => {
        const move = (to) => this.#move(this.state.with(k, to(this.state[k])));
        const [made, show] = kinds[control.kind](control, move);
        made.className = `ht-${control.kind}`;
        (control.kind === "sample" ? buttons : bar).append(made);
        return show;
      });
      this.start = controls.map((control) => control.start);
      const onclick = () => this.#move(this.start);
      buttons.append(element("button", { type: "button", onclick }, "Reset"));
      bar.append(buttons);
      this.picture = still[0] ?? element("img", { alt: "" });
      this.overlay = element("div", { className: "ht-frame" }, ...still.slice(1));
      this.overlay.setAttribute("aria-live", "polite");
      this.overlay.setAttribute("aria-atomic", "true"); // or a number is read without its label
      this.element = element("div", { className: "ht-player" }, bar, this.picture, this.overlay);
      this.set(this.start);
    }

    // Put the controls at `state`, or as near as the recording allows.
    set(state) {
      this.state = state.map((position, k) => nearestStop(this.controls[k], position));
      for (const [k, show] of this.shows.entries()) show(this.state[k]);
    }

    #move(state) {
      this.set(state);
      this.draw();
      this.onmove();
    }

    // Bring the picture up to date. States that pass while a frame is on its way are skipped.
    async draw() {
      if (this.#drawing) return;
      this.#drawing = true;
      try {
        while (this.#drawn !== String(this.state)) {
          const { state } = this;
          await this.#show(await this.frameAt(state));
          this.#drawn = String(state);
        }
      } catch (error) {
        this.#drawn = null;
        this.element.classList.add("ht-failed");
        this.overlay.replaceChildren(failure(error));
      }
      this.#drawing = false;
    }

    async #show({ backdrop, html }) {
      if (backdrop && backdrop !== this.#backdrop) {
        // Decoded first, so that it appears together with its shapes.
        const picture = element("img", { src: backdrop, alt: this.alt });
        await picture.decode();
        this.picture.replaceWith(picture);
        this.picture = picture;
        this.#backdrop = backdrop;
      }
      patch(this.overlay, element("template", { innerHTML: html }).content);
      this.element.classList.toggle("ht-failed", !backdrop);
    }
  }

  const failure = (error) => element("pre", { role: "alert" }, error.message);

  async function unpack(packed) {
    const text = atob(packed);
    const bytes = new Uint8Array(text.length);
    for (let k = 0; k < text.length; k++) bytes[k] = text.charCodeAt(k);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(stream).json();
  }

  // A `frameAt` for a recording, which `load` is asked for when the first frame is wanted.
  function recorded({ controls }, load) {
    let recording;
    return async (state) => {
      recording ??= await unpack(await load());
      const place = (sum, { stops }, k) => sum * stops.length + stops.indexOf(state[k]);
      const numbers = recording.frames[controls.reduce(place, 0)];
      const [backdrop, ...html] = numbers.map((number) => recording.pieces[number]);
      return { backdrop, html: html.join("") };
    };
  }

  return { Player, element, failure, recorded };
})();
