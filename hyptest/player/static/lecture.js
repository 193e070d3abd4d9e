// The lecture: slides around the player, the keys of a clicker, and an address for each state.

(() => {
  const { Player, failure, recorded } = hyptest;
  const PATIENCE = 1500; // milliseconds, far longer than any of the course's frames takes
  const find = (name) => document.querySelector(`.ht-${name}`);
  const slides = JSON.parse(find("slides").textContent);
  const recordings = document.querySelectorAll(".ht-recording");
  const menu = find("titles");
  const players = [];
  let current = null;
  let turns = 0;

  // Gives a function that sends a request to `hyptest lecture` and promises its reply.
  function connect() {
    const socket = new WebSocket(`ws://${location.host}/frames`);
    const opened = new Promise((resolve) => socket.addEventListener("open", resolve));
    const waiting = [];
    let backdrop = "";
    socket.onmessage = ({ data }) => {
      const reply = JSON.parse(data);
      backdrop = reply.backdrop ?? backdrop; // it is sent only when it changes
      waiting.shift()({ ...reply, backdrop });
    };
    socket.onclose = () => {
      find("stopped").hidden = false;
      find("stage").inert = true;
    };
    // A page that Back brings out of the browser's memory has lost its connection.
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
    return async (request) => {
      await opened;
      socket.send(JSON.stringify(request));
      // A server that is busy or paused must not look alive either.
      const late = setTimeout(() => find("stage").classList.add("ht-waiting"), PATIENCE);
      const reply = await new Promise((resolve) => waiting.push(resolve));
      clearTimeout(late);
      find("stage").classList.remove("ht-waiting");
      if (reply.error) throw new Error(reply.error);
      return reply;
    };
  }
  const ask = recordings.length ? null : connect();

  async function makePlayer(slide) {
    const demo = slides[slide].demo ?? (await ask({ slide }));
    const frameAt = ask
      ? (state) => ask({ slide, state })
      : recorded(demo, () => recordings[slide].textContent);
    return Object.assign(new Player(demo, frameAt), { onmove: rememberSoon });
  }

  // The address is #TITLE?NAME=LABEL&..., with only the controls that have left their start.
  function address(slide, player) {
    const settings = new URLSearchParams();
    for (const [k, { name, kind, labels, start }] of player?.controls.entries() ?? []) {
      const position = player.state[k];
      if (position !== start) settings.set(name, kind === "sample" ? position : labels[position]);
    }
    return `#${encodeURIComponent(slides[slide].name)}${settings.size ? "?" : ""}${settings}`;
  }

  function positionNamed({ kind, labels, start }, label) {
    if (kind === "sample") return /^\d{1,9}$/.test(label) ? Number(label) : start;
    const isIt = (text) => text === label || (label && Number(text) === Number(label));
    const position = labels.findIndex(isIt);
    return position < 0 ? start : position;
  }

  function showAddress() {
    const [, title, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
    const name = new URLSearchParams(`title=${title}`).get("title"); // this decoding never throws
    const slide = slides.findIndex((slide) => slide.name === name);
    show(Math.max(slide, 0), new URLSearchParams(query));
  }

  // A change of address takes a browser longer than a frame does, so it waits for a drag to pause
  // or end.
  let timer;
  function rememberSoon() {
    clearTimeout(timer);
    timer = setTimeout(remember, 200);
  }

  function remember() {
    clearTimeout(timer);
    if (current) history.replaceState(null, "", address(menu.selectedIndex, current));
  }

  async function show(slide, settings) {
    const turn = ++turns;
    current = null;
    menu.selectedIndex = slide;
    document.title = slides[slide].name;
    for (const part of ["title", "formula", "question", "answer"]) {
      find(part).innerHTML = slides[slide][part];
    }
    reveal(false);
    find("stage").replaceChildren();
    try {
      players[slide] ??= makePlayer(slide);
      const player = await players[slide];
      if (turn !== turns) return;
      const named = (control) => positionNamed(control, settings.get(control.name));
      if (settings) player.set(player.controls.map(named));
      await player.draw();
      if (turn !== turns) return;
      current = player;
      find("stage").replaceChildren(player.element);
      remember();
    } catch (error) {
      if (turn === turns) find("stage").replaceChildren(failure(error));
    }
  }

  function go(slide) {
    history.pushState(null, "", address(slide));
    show(slide);
  }

  function step(by) {
    remember();
    go((menu.selectedIndex + by + slides.length) % slides.length);
  }

  function reveal(shown = find("answer").hidden) {
    find("answer").hidden = !shown;
    find("reveal").setAttribute("aria-expanded", shown);
  }

  const actions = {
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    PageUp: () => step(-1),
    PageDown: () => step(1),
    a: () => reveal(),
    A: () => reveal(),
  };
  // A clicker must work whatever has the focus. Up and Down are left to move a slider.
  addEventListener("keydown", (event) => {
    const action = actions[event.key];
    const forSlider = event.shiftKey && event.key.startsWith("Arrow");
    if (!action || forSlider || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) action();
  });

  menu.append(...slides.map(({ name }) => new Option(name)));
  menu.onchange = () => go(menu.selectedIndex);
  find("previous").onclick = actions.PageUp;
  find("next").onclick = actions.PageDown;
  find("reveal").onclick = actions.a;
  for (const end of ["click", "keyup"]) find("stage").addEventListener(end, remember);
  addEventListener("popstate", showAddress);
  // The token is in a cookie by now, and must not be projected or copied with a link.
  if (ask) history.replaceState(null, "", location.pathname + location.hash);
  showAddress();
})();
