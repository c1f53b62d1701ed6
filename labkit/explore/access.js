// Keyboard and screen-reader support that core widgets cannot ask for from Python.
// The mouse works without it. `this` is a hidden image inside one explorer.

// Notebook 7 takes the arrow keys to move between cells before a slider can see them, unless
// the slider opts out. Opting out key by key leaves Shift+Enter working.
if (!window.labkitKeys) {
  window.labkitKeys = ({ target, key, shiftKey, ctrlKey, altKey, metaKey }) => {
    if (!target.closest?.(".labkit-explorer")) return;
    const ours = /^(Arrow|Enter)/.test(key) && !(shiftKey || ctrlKey || altKey || metaKey);
    target.toggleAttribute("data-lm-suppress-shortcuts", ours);
  };
  window.addEventListener("keydown", window.labkitKeys, true);
}

const label = (explorer) => {
  const caption = explorer.querySelector(".labkit-caption");
  caption?.setAttribute("role", "status");
  explorer.querySelector(".widget-image")?.setAttribute("alt", caption?.textContent);
  for (const slider of explorer.querySelectorAll(".widget-slider")) {
    const handle = slider.querySelector(".noUi-handle, .ui-slider-handle");
    handle?.setAttribute("aria-label", slider.querySelector(".widget-label").textContent);
    handle?.setAttribute("aria-valuetext", slider.querySelector(".widget-readout").textContent);
  }
};

// The image can load before its widget has been put in the box.
const attach = (tries) => {
  const explorer = this.closest(".labkit-explorer");
  if (!explorer) return tries && setTimeout(attach, 100, tries - 1);
  new MutationObserver(() => label(explorer)).observe(explorer, { childList: true, subtree: true });
  label(explorer);
};
attach(100);
