// Shows HTML that the server has escaped, and adds what a static page lacks: clicks on numbers, sorting and tooltips.
const drawn = new WeakMap()

// A download button is disabled while its file is built. That drops the focus out of its dialog, which then hears no key.
document.body.onkeydown = (event) => {
  if (event.key === "Escape" && event.target === document.body) document.querySelector(".stDialog [aria-label=Close]")?.click()
}

// A source's drawer makes the page inert. Where the page shows beside it, it still scrolls, and its numbers still open.
const isBesideSource = (event) => event.target.matches?.(".stDialog:has([class*=st-key-source-view])") && innerWidth >= 1400
const holds = (box, { x, y }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom
const numberAt = (point) => [...document.querySelectorAll(".stMain a.figure")].find((one) => holds(one.getBoundingClientRect(), point))

onwheel = (event) => isBesideSource(event) && document.querySelector(".stMain").scrollBy(0, event.deltaY)
for (const name of ["pointerdown", "click"]) addEventListener(name, passToNumber, true)

function passToNumber(event) {
  const number = isBesideSource(event) && numberAt(event)
  if (!number) return
  event.stopImmediatePropagation() // or the drawer would close
  if (event.type === "click") number.click()
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".evidence")
  if (drawn.get(root) !== data.html) {
    drawn.set(root, data.html)
    root.innerHTML = data.html
    root.querySelectorAll(".rows th").forEach(makeSortable)
    root.querySelectorAll(".rows:has(th)").forEach(watchOverflow)
    root.querySelectorAll(".excerpt").forEach(centreCitedRow)
  }
  if ((root.dataset.inView ?? "") !== (data.inView ?? "")) follow(root, data.inView)
  root.onclick = (event) => {
    const figure = event.target.closest("[data-opens]")
    if (!figure) return
    event.preventDefault()
    hideTip()
    if (root.closest(".stMain")) {
      document.querySelector(".chosen")?.classList.remove("chosen")
      figure.classList.add("chosen")
    }
    setTriggerValue("opened", figure.dataset.opens)
  }
  root.onpointerover = (event) => showTip(root, event.target.closest(".figure, .unverified"))
  root.onpointerleave = hideTip
  root.closest("[data-testid=stSidebar]")?.addEventListener("click", uncoverChat)
}

// On a phone the sidebar covers the chat that was just chosen in it.
function uncoverChat(event) {
  const isChoice = event.target.closest(".chat > :first-child, .st-key-new-chat")
  if (isChoice && innerWidth < 768) document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click()
}

// The question goes as near the top as its answer allows, so that the answer is read from its first line.
function follow(root, state) {
  if (!root.dataset.inView) keepInView(root)
  root.dataset.inView = state ?? ""
  if (state === "answered" && matchMedia("(pointer: fine)").matches) setTimeout(focusBox, 100)
}

// Charts arrive after the text, so it is scrolled to whenever the thread grows, until the user takes over.
function keepInView(root) {
  const growth = new ResizeObserver(() => root.dataset.inView && root.scrollIntoView({ block: "start" }))
  growth.observe(root.closest(".st-key-turns"))
  for (const input of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(input, () => growth.disconnect(), { once: true, capture: true, passive: true })
  }
}

function focusBox() {
  if (document.activeElement === document.body) document.querySelector(".st-key-box textarea")?.focus()
}

function centreCitedRow(excerpt) {
  const cited = [...excerpt.querySelectorAll(".cited")]
  const height = cited.reduce((sum, row) => sum + row.offsetHeight, 0)
  excerpt.scrollTop = (cited[0]?.offsetTop ?? 0) - Math.max(0, excerpt.clientHeight - height) / 2
  const beyond = excerpt.querySelector("mark")?.getBoundingClientRect().right - excerpt.getBoundingClientRect().right
  if (beyond > 0) excerpt.scrollLeft = beyond + 12
}

// A table too wide for the page shows on which side there is more. One of periods opens on its last.
function watchOverflow(rows) {
  const ofPeriods = /(\d{4}|^TTM)$/.test(rows.querySelector("th:last-child").textContent)
  rows.onscroll = () => {
    rows.classList.toggle("more-before", rows.scrollLeft > 1)
    rows.classList.toggle("more-after", rows.scrollLeft + rows.clientWidth < rows.scrollWidth - 1)
  }
  new ResizeObserver(() => {
    if (ofPeriods) rows.scrollLeft = rows.scrollWidth
    rows.onscroll()
  }).observe(rows)
}

function makeSortable(heading) {
  heading.tabIndex = 0
  heading.onclick = () => sortBy(heading)
  heading.onkeydown = (event) => event.key === "Enter" && sortBy(heading)
}

function sortBy(heading) {
  const numeric = heading.classList.contains("number")
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric
  for (const other of heading.parentElement.children) other.ariaSort = null
  heading.ariaSort = descending ? "descending" : "ascending"
  const body = heading.closest("table").tBodies[0]
  const cell = (row) => row.cells[heading.cellIndex]
  const blank = (row) => (numeric ? !cell(row).dataset.value : cell(row).classList.contains("missing"))
  const order = numeric
    ? (a, b) => cell(a).dataset.value - cell(b).dataset.value
    : (a, b) => cell(a).textContent.localeCompare(cell(b).textContent, "en", { numeric: true })
  body.append(...[...body.rows].sort((a, b) => blank(a) - blank(b) || (descending ? order(b, a) : order(a, b))))
}

function showTip(root, number) {
  hideTip()
  if (!number) return
  number.ariaDescription ??= number.title
  number.removeAttribute("title") // or the browser's own slow tooltip would follow ours
  const [name, ...source] = number.ariaDescription.split("\n")
  const tip = Object.assign(document.createElement("div"), { className: "tip", role: "tooltip", popover: "manual" })
  tip.append(Object.assign(document.createElement("b"), { textContent: name }), source.join(" "))
  root.parentElement.append(tip)
  tip.showPopover()
  const place = number.getBoundingClientRect()
  const above = place.top - tip.offsetHeight - 6
  tip.style.left = `${Math.max(8, Math.min(place.left, innerWidth - tip.offsetWidth - 8))}px`
  tip.style.top = `${above > 8 ? above : place.bottom + 6}px`
}

function hideTip() {
  document.querySelector(".tip")?.remove()
}
