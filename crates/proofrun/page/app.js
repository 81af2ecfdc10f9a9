// Chooses the view from the address, and keeps it fresh.

import { listView } from "./list.js";
import { runView } from "./run.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const trouble = /** @type {HTMLElement} */ (document.getElementById("trouble"));
let visit = 0;

async function show() {
  const address = new URLSearchParams(location.hash.slice(1));
  const token = address.get("token");
  if (token) {
    // Out of the address bar, so that a shared screen or link does not carry it.
    sessionStorage.setItem("token", token);
    address.delete("token");
    history.replaceState(null, "", `#${address}`);
  }
  const run = address.get("run");
  const view = run ? runView(encodeURIComponent(run)) : listView();
  main.replaceChildren(...view.elements);
  if (visit) main.focus();
  for (const mine = ++visit; mine === visit; ) {
    const started = Date.now();
    try {
      await view.refresh();
      trouble.textContent = "";
    } catch (error) {
      trouble.textContent = error instanceof TypeError ? "proofrun serve is not answering" : String(error).replace("Error: ", "");
    }
    await new Promise((resolve) => setTimeout(resolve, Math.max(700, 5 * (Date.now() - started))));
  }
}

const root = document.documentElement;
root.style.colorScheme = localStorage.getItem("theme") ?? "";
document.getElementById("theme")?.addEventListener("click", () => {
  const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.style.colorScheme = dark ? "light" : "dark"));
});
addEventListener("hashchange", show);
show();
