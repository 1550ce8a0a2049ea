// Above the box: the commands that begin as it does, and then the chosen one's examples.
const BOX = ".st-key-box textarea"
let commands

export default function ({ parentElement }) {
  const list = parentElement.querySelector(".hints")
  Object.assign(list, { role: "listbox", ariaLabel: "Commands" })
  const composer = list.closest(".st-key-composer")
  const listening = new AbortController()
  const on = (name, act) => composer.addEventListener(name, act, { signal: listening.signal })
  on("input", (event) => event.target.matches(BOX) && suggest(list, event.target))
  on("keydown", (event) => steer(list, event))
  on("focusout", () => (list.hidden = true))
  list.onpointerdown = (event) => event.preventDefault() // the box keeps the focus
  fetchCommands(composer)
  const box = composer.querySelector(BOX)
  if (box?.value && !list.children.length) suggest(list, box) // typed before this script had loaded
  return () => listening.abort()
}

// This also tells the server that the chat is drawn, so that it can start loading the model.
function fetchCommands(composer) {
  if (composer.querySelector(BOX)) commands ??= fetch("/commands").then((reply) => reply.json())
  else if (composer.isConnected) setTimeout(fetchCommands, 100, composer)
}

async function suggest(list, box) {
  fetchCommands(list.closest(".st-key-composer"))
  const all = box.value.startsWith("/") ? await commands : []
  const typed = box.value.toLowerCase()
  const chosen = all.find(({ name }) => typed.startsWith(`/${name} `))
  const offered = chosen ? chosen.examples.map((text) => [text, ""]) : all.map((one) => [`/${one.name} `, one.summary])
  const hints = offered.filter(([text]) => text.toLowerCase().startsWith(typed) && text.length > typed.length)
  list.replaceChildren(...hints.map(([text, note]) => option(box, text, note)))
  list.hidden = !typed || !hints.length || document.activeElement !== box
  // Enter completes half a name. It sends anything that could be a whole command.
  mark(list, chosen || all.some(({ name }) => typed === `/${name}`) ? -1 : 0)
}

function option(box, text, note) {
  const row = Object.assign(document.createElement("div"), { role: "option", onclick: () => type(box, text) })
  row.append(Object.assign(document.createElement("b"), { textContent: text }), note)
  return row
}

function steer(list, event) {
  if (event.key === "ArrowUp" && event.target.matches(BOX) && !event.target.value) return recall(event)
  if (list.hidden || !list.children.length) return
  const rows = [...list.children]
  const at = rows.findIndex((row) => row.ariaSelected === "true")
  if (event.key === "ArrowDown") mark(list, (at + 1) % rows.length)
  else if (event.key === "ArrowUp") mark(list, (at > 0 ? at : rows.length) - 1)
  else if (event.key === "Tab" && !event.shiftKey) rows[Math.max(at, 0)].click()
  else if (event.key === "Enter" && at >= 0) rows[at].click()
  else return void (list.hidden = event.key === "Enter" || event.key === "Escape")
  event.preventDefault()
  event.stopPropagation()
}

// The last question, to be corrected or varied.
function recall(event) {
  const asked = [...document.querySelectorAll(".question")].at(-1)?.firstChild
  if (!(asked instanceof Text)) return
  event.preventDefault()
  type(event.target, asked.data)
}

function mark(list, place) {
  for (const [index, row] of [...list.children].entries()) row.ariaSelected = index === place
  list.children[place]?.scrollIntoView({ block: "nearest" })
}

// As if typed, or React would not see it.
function type(box, text) {
  box.select()
  document.execCommand("insertText", false, text)
}
