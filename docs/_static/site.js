// Brings a lesson's demos to life, from what Python stored in the page.

(() => {
  const { Player, element, recorded } = hyptest;

  // The text that a script stores.
  function load(src) {
    return new Promise((resolve, reject) => {
      const script = element("script", { src });
      script.onload = () => resolve(script.stored);
      script.onerror = () => reject(new Error("The demo did not load. Move a slider to retry."));
      document.head.append(script);
    });
  }

  for (const still of document.querySelectorAll("[data-demo]")) {
    const demo = JSON.parse(still.dataset.demo);
    const frameAt = recorded(demo, () => load(still.dataset.frames));
    const player = new Player(demo, frameAt, [...still.querySelectorAll("img, .ht-readout")]);
    still.replaceChildren(player.element);
    // Frames are fetched when the demo comes within a screen of the window.
    const approach = (entries) => entries.some((entry) => entry.isIntersecting) && player.draw();
    new IntersectionObserver(approach, { rootMargin: "100% 0px" }).observe(still);
  }

  // At a file: address, a browser would show a notebook's JSON in place of saving it.
  for (const link of document.querySelectorAll("a[download][href$='.ipynb']")) {
    if (location.protocol !== "file:") break;
    link.onclick = async (event) => {
      event.preventDefault();
      const notebook = new Blob([await load(`${link.href}.js`)], {
        type: "application/x-ipynb+json",
      });
      const download = link.getAttribute("href");
      element("a", { href: URL.createObjectURL(notebook), download }).click();
    };
  }

  // Sphinx's search quotes a page's source, in which a formula is still LaTeX.
  if (typeof Search === "object") {
    const { htmlToText } = Search;
    Search.htmlToText = (html, anchor) => {
      const page = new DOMParser().parseFromString(html, "text/html");
      for (const formula of page.querySelectorAll("[data-symbols]")) {
        formula.replaceWith(formula.dataset.symbols);
      }
      return htmlToText(page.documentElement.outerHTML, anchor);
    };
  }
})();
