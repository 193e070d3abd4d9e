// A lesson's answer boxes. Python has stored the reply to each answer, and this looks it up.

(() => {
  const { element } = hyptest;

  // The value of a number, or of arithmetic as Python would read it, or NaN.
  function readNumber(text) {
    const plain = text.replaceAll("−", "-").replaceAll("×", "*").replaceAll("**", "^");
    const tokens = plain.match(/(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|\S/gi);
    const take = (sign) => tokens[0] === sign && tokens.shift();
    function sum() {
      let value = product();
      while (tokens[0] === "+" || tokens[0] === "-") value += product(); // which takes the sign
      return value;
    }
    function product() {
      let value = factor();
      for (;;) {
        if (take("*")) value *= factor();
        else if (take("/")) value /= factor();
        else return value;
      }
    }
    function factor() {
      if (take("-")) return -factor();
      if (take("+")) return factor();
      const base = take("(") ? bracketed() : Number(tokens.shift());
      return take("^") ? base ** factor() : base;
    }
    function bracketed() {
      const value = sum();
      return take(")") ? value : Number.NaN;
    }
    const value = sum();
    return tokens.length ? Number.NaN : value;
  }

  // As Python's "%g" writes a number, so that a reply reads as it does in Jupyter.
  function writeNumber(number) {
    const [digits, power] = number.toExponential(5).split("e").map(Number);
    if (power >= -4 && power < 6) return String(Number(number.toPrecision(6)));
    return `${digits}e${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(2, "0")}`;
  }

  function replyToNumbers(table, texts) {
    if (texts.some((text) => !text.trim())) return table.blank;
    const numbers = texts.map(readNumber);
    if (!numbers.every(Number.isFinite)) return table.not_numbers;
    const inside = (intervals, k) =>
      intervals.some(([low, high]) => low <= numbers[k] && numbers[k] <= high);
    const rule = table.rules.find(({ intervals }) => intervals.every(inside));
    if (rule) return rule.reply;
    const parts = table.parts.flatMap((intervals, k) => (inside(intervals, k) ? [k + 1] : []));
    const reply = parts.length ? table.partly : table.otherwise;
    const typed = numbers.map(writeNumber).join(", ");
    const message = reply.message
      .replace("{answer}", numbers.length > 1 ? `[${typed}]` : typed)
      .replace("{parts}", parts.join(", "));
    return { ...reply, message };
  }

  // Each kind of exercise gives its labelled inputs, and a function for the reply to them.
  const kinds = {
    number(table) {
      const box = () => element("input", { autocomplete: "off", size: 16, placeholder: "..." });
      const boxes = table.labels.map(box);
      const name = (k) => element("code", {}, `${table.labels[k]} =`);
      const texts = () => boxes.map((box) => box.value);
      const labels = boxes.map((box, k) => element("label", {}, name(k), box));
      return [labels, () => replyToNumbers(table, texts())];
    },
    choice({ options, blank }) {
      const radios = options.map(() => element("input", { type: "radio", name: "choice" }));
      const labels = radios.map((radio, k) => element("label", {}, radio, options[k].option));
      return [labels, () => options[radios.findIndex((radio) => radio.checked)]?.reply ?? blank];
    },
  };

  for (const place of document.querySelectorAll("[data-exercise]")) {
    const table = JSON.parse(place.dataset.exercise);
    const [labels, reply] = kinds[table.kind](table);
    const feedback = element("p", { role: "status" });
    const form = element("form", {}, ...labels, element("button", {}, "Check"));
    form.onsubmit = (event) => {
      event.preventDefault();
      const { heading, colour, message } = reply();
      feedback.style.borderColor = colour;
      feedback.replaceChildren(element("strong", {}, heading), ` ${message}`);
    };
    form.oninput = () => feedback.replaceChildren(); // a reply must not outlive its answer
    place.replaceChildren(form, feedback);
    if (table.replaces_code) place.closest(".cell").querySelector(".cell_input").remove();
  }
})();
