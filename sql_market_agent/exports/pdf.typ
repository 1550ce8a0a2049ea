// The layout of the PDF export. Everything it prints comes from answers.json, as plain strings.
#let answers = json("answers.json")
#let (ink, grey, rule, blue, amber) = ("#1c2433", "#667085", "#d5dae3", "#1d5fd1", "#9a5b00").map(rgb)

#set document(title: answers.first().title, author: "SQL Market Agent")
#set text(font: "Libertinus Serif", size: 11pt, fill: ink, lang: "en", hyphenate: false)
#set par(leading: 0.62em, spacing: 1em)
#set page(paper: "a4", margin: (x: 20mm, top: 22mm, bottom: 24mm), footer: context {
  set text(8.5pt, fill: grey)
  [SQL Market Agent #h(1fr) #counter(page).display("1 of 1", both: true)]
})
#show link: set text(fill: blue)
#show raw: set text(8pt)
#show heading.where(level: 1): set block(above: 2.2em, below: 0.7em)
#show heading.where(level: 2): set text(13pt)
#show heading.where(level: 3): set text(10.5pt)
#show heading.where(level: 2): set block(above: 1.5em, below: 0.7em)

#let small(words) = text(9pt, fill: grey, words)
#let anchor(answer, number) = label("source-" + str(answer.place) + "-" + str(number))
// In brackets, since a raised digit after a number reads as its power.
#let note(answer, number) = box(inset: (left: 0.12em), move(dy: -0.25em, {
  text(0.62em, link(anchor(answer, number), "[" + str(number) + "]"))
}))
// An address or a tag has no spaces, and must still wrap.
#let wrapping(words) = words.replace(regex("\\S{28}"), run => run.text + "\u{200b}")

// Columns of numbers share the spare width. With none to spare, the first column wraps.
#let spread(cells, count, width) = {
  let needs = range(count).map(at => calc.max(..cells.chunks(count).map(row => measure(strong(row.at(at))).width)) + 12pt)
  let spare = (width - needs.sum()) / count
  (1fr,) + needs.slice(1).map(need => if spare > 0pt { need + spare } else { auto })
}

#let ruled(aligns, head, cells) = {
  set text(if aligns.len() > 6 { 8.2pt } else { 9.5pt }, number-width: "tabular")
  let fills = aligns.len() > 3 and aligns.slice(1).all(side => side == right)
  layout(page => table(
    columns: if fills { spread(head + cells, aligns.len(), page.width) } else { aligns.len() },
    align: (x, _) => aligns.at(x),
    inset: (x: if aligns.len() > 6 { 3pt } else { 6pt }, y: 4.2pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt + ink } else { 0.3pt + rule }, top: if y == 1 { 0.7pt + ink }),
    table.header(..head.map(strong)),
    ..cells,
  ))
}

#let draw(node, answer) = {
  let each(nodes) = nodes.map(child => draw(child, answer))
  let inner() = each(node.children).sum(default: [])
  let kind = node.kind
  if kind == "figure" {
    box[#node.text#note(answer, answer.numbers.at(node.target))]
  } else if kind == "unverified" {
    highlight(fill: rgb("#fff1d6"), extent: 1pt, text(fill: amber)[#node.text #text(0.8em)[(unverified)]])
  } else if kind == "table" {
    let rows = node.children.map(part => part.children).flatten()
    let has-figure(cell) = cell.kind in ("figure", "unverified") or cell.children.any(has-figure)
    let sides = rows.last().children.map(cell => if has-figure(cell) { right } else { left })
    ruled(sides, each(rows.first().children), rows.slice(1).map(row => each(row.children)).flatten())
  } else if kind == "ordered_list" {
    enum(start: if node.target == "" { 1 } else { int(node.target) }, ..each(node.children))
  } else if kind == "bullet_list" { list(..each(node.children)) }
  else if kind == "paragraph" { inner() + parbreak() }
  else if kind == "heading" { heading(level: if node.target in ("h1", "h2") { 2 } else { 3 }, inner()) }
  else if kind == "blockquote" { block(stroke: (left: 1.5pt + rule), inset: (left: 10pt, y: 2pt), inner()) }
  else if kind == "fence" { block(fill: rgb("#f5f6f8"), inset: 8pt, width: 100%, raw(node.text, block: true)) }
  else if kind == "code_inline" { text(font: "DejaVu Sans Mono", 0.8em, inner()) }
  else if kind == "strong" { strong(inner()) }
  else if kind == "em" { emph(inner()) }
  else if kind == "link" { link(node.target, inner()) }
  else if kind in ("softbreak", "hardbreak") { linebreak() }
  else if kind == "hr" { line(length: 100%, stroke: 0.3pt + rule) }
  else { [#wrapping(node.text)#inner()] }
}

#let exhibit(shown, answer) = {
  heading(level: 3, shown.title)
  for part in shown.parts {
    let columns = part.map(index => shown.columns.at(index))
    // Each note has the same room, so that the digits above one another line up.
    let room = (0.5 + 0.3 * str(answer.footnotes.len()).len()) * 1em
    let cell(held) = if held.note == none { wrapping(held.text) } else {
      box(held.text + box(width: room, align(left, note(answer, held.note))))
    }
    block(breakable: shown.rows.len() > 12, ruled(
      columns.map(column => if column.numeric { right } else { left }),
      columns.map(column => wrapping(column.name)),
      shown.rows.map(row => part.map(index => cell(row.at(index)))).flatten(),
    ))
  }
  if shown.caption != "" { block(above: 0.7em, small(wrapping(shown.caption))) }
}

#for answer in answers {
  heading(level: 1, text(if answer.title.len() > 60 { 13pt } else { 17pt }, wrapping(answer.title)))
  block(below: 0.8em, sticky: true, small(answer.subtitles.map(wrapping).join("\n")))
  block(below: 1.1em, sticky: true, line(length: 100%, stroke: 0.7pt + ink))
  for section in answer.sections {
    for node in section.body { draw(node, answer) }
    for chart in section.charts {
      block(above: 1.4em, width: 100%, layout(page => {
        let drawn = image(chart.file, width: page.width * if answer.sections.len() > 1 { 0.85 } else { 1 }, alt: chart.title)
        if measure(drawn).height > 210mm { drawn = image(chart.file, height: 210mm, alt: chart.title) }
        align(center, drawn)
      }))
    }
    for shown in section.tables { exhibit(shown, answer) }
  }
  if answer.passages != () { heading(level: 2)[Passages] }
  for passage in answer.passages {
    block(stroke: (left: 1.5pt + rule), inset: (left: 10pt, y: 2pt), {
      text(10pt, wrapping(passage.text))
      linebreak()
      small(if passage.url == false { passage.cite } else { link(passage.url, passage.cite) })
    })
  }
  if answer.footnotes != () {
    let many = answer.footnotes.len() > 60
    heading(level: 2)[Sources]
    set text(if many { 7.2pt } else { 8.5pt })
    set par(leading: 0.5em)
    let notes = grid(columns: (auto, 1fr), column-gutter: 7pt, row-gutter: 0.7em, align: (right, left),
      ..answer.footnotes.enumerate(start: 1).map(((number, nodes)) => (
        [#text(fill: grey, str(number))#anchor(answer, number)],
        nodes.map(node => draw(node, answer)).sum(default: []),
      )).flatten(),
    )
    if many { columns(2, gutter: 12pt, notes) } else { notes }
  }
  if answer.left-out != "" { block(small(answer.left-out)) }
}
