/** The page's own script: the filter, and links that open the result that they point to. */
export const SCRIPT = `
const search = document.querySelector("input");
const buttons = [...document.querySelectorAll("button[data-mark]")];
const items = [...document.querySelectorAll("[data-name]")];
const isPressed = (button) => button.ariaPressed === "true";

function filter() {
  const marks = buttons.filter(isPressed).map((button) => button.dataset.mark);
  const words = search.value.toLowerCase().split(/\\s+/);
  for (const item of items) {
    const name = item.dataset.name.toLowerCase();
    const marked = !marks.length || item.dataset.marks.split(" ").some((mark) => marks.includes(mark));
    item.hidden = !marked || !words.every((word) => name.includes(word));
  }
  document.querySelector(".nothing").textContent = items.every((item) => item.hidden) ? "No scenario matches." : "";
}

function reveal() {
  const result = document.querySelector("[data-name]:target") ?? document.getElementById(location.hash.slice(1));
  if (!result) return;
  Object.assign(result, { hidden: false, open: true });
  result.firstElementChild.focus({ preventScroll: true });
  result.scrollIntoView();
}

search.addEventListener("input", filter);
for (const button of buttons) {
  button.addEventListener("click", () => {
    button.ariaPressed = String(!isPressed(button));
    filter();
  });
}
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
addEventListener("hashchange", reveal);
reveal();
`;
