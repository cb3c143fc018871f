import { Output } from "./output.js";

const form = document.querySelector("#speak form");
const output = new Output(document.querySelector("#speech"));

form.oninput = () => output.clear();
form.onsubmit = async (event) => {
  event.preventDefault();
  if (await output.show("speak", new FormData(form))) {
    output.element.scrollIntoView({ block: "nearest" });
  }
};
for (const example of form.querySelectorAll(".example")) {
  example.onclick = () => {
    form.elements.text.value = example.textContent;
    form.requestSubmit();
  };
}
