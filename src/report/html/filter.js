'use strict';

const form = document.querySelector('form');
const words = form.elements.words;
const items = Array.from(document.querySelectorAll('[data-words]'), (element) => ({
  element,
  text: element.dataset.words.toLowerCase(),
}));

function filter() {
  const wanted = words.value.toLowerCase().split(/\s+/);
  const off = Array.from(form.querySelectorAll('[type=checkbox]:not(:checked)'), (box) => box.value);
  let hidden = 0;
  for (const { element, text } of items) {
    element.hidden =
      off.includes(element.dataset.verdict) || !wanted.every((word) => text.includes(word));
    hidden += element.hidden;
  }
  form.querySelector('output').value = hidden === 0 ? '' : `${hidden} hidden`;
}

form.hidden = false;
form.addEventListener('input', filter);
form.addEventListener('submit', (event) => event.preventDefault());
document.addEventListener('keydown', (event) => {
  if (event.key === '/' && event.target !== words) {
    event.preventDefault();
    words.focus();
  }
});
// A link must reach its finding even if the filter hides that.
document.addEventListener('click', (event) => {
  const target = event.target.hash && document.querySelector(event.target.hash);
  if (target) {
    target.hidden = false;
  }
});
filter();
