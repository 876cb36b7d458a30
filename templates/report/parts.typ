// Draws the parts of auditor/reports/layout.py. Data is only ever shown as text, never evaluated.

#let ink = rgb("#1a2030")
#let muted = rgb("#5a6375")
#let accent = rgb("#4353c9")
#let hairline = 0.5pt + rgb("#d9dde6")
#let sunken = rgb("#f3f4f8")
#let tones = (
  critical: rgb("#b92637"), bad: rgb("#b92637"), high: rgb("#ab3f0c"), medium: rgb("#855a00"),
  warn: rgb("#855a00"), good: rgb("#16714a"), accent: accent,
)
#let tone(name) = tones.at(name, default: muted)

// Whatever these lack comes from any other installed font.
#let wide-scripts = ("Noto Sans CJK SC", "PingFang SC", "Noto Sans", "DejaVu Sans")
#let sans = ("Inter", "Helvetica Neue", "Liberation Sans", "Arial", ..wide-scripts)
#let mono(body) = text(font: ("DejaVu Sans Mono", ..wide-scripts), size: 0.86em, body)
#let small(body) = text(size: 7.5pt, fill: muted, body)

// Lets a long run without spaces wrap.
#let wrapping(longest, body) = {
  show regex("[\\p{Latin}\\p{Greek}\\p{Cyrillic}!-+.0-~]{" + str(longest) + ",}"): run => {
    // The marks keep the boxes in order beside right-to-left text.
    sym.lrm + run.text.clusters().chunks(4).map(chunk => box(chunk.join())).join() + sym.lrm
  }
  body
}

#let badge(cell) = {
  let solid = cell.tone == "critical"
  let colour = tone(cell.tone)
  box(
    fill: if solid { colour } else { colour.lighten(88%) }, radius: 2pt, inset: (x: 4pt), outset: (y: 2.5pt),
    text(size: 7.5pt, weight: "semibold", fill: if solid { white } else { colour }, cell.text),
  )
}

#let draw-cell(cell) = wrapping(17, {
  if cell.colour != "" { box(circle(radius: 2.6pt, fill: rgb(cell.colour))); sym.wj; sym.space.nobreak }
  if cell.tone != "" and cell.colour == "" { badge(cell) } else { cell.text }
  if cell.detail != "" { linebreak(); small(cell.detail) }
})

#let draw-table(part) = block(breakable: part.body.len() > 5, {
  set text(size: 8.5pt)
  set par(leading: 0.55em)
  set table.cell(breakable: false)
  let last = part.header.len() - 1
  table(
    columns: part.widths.map(width => width * 1fr),
    align: part.header.map(((_, is-number)) => if is-number { right } else { left }),
    inset: (x, _) => (left: 0pt, right: if x == last { 0pt } else { 8pt }, y: 5pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt + muted } else { hairline }),
    table.header(..part.header.map(((name, _)) => small(strong(name)))),
    ..part.body.map(row => row.map(((cell, _)) => {
      // A row stays on one page, unless it might not fit on one.
      table.cell(breakable: cell.text.len() + cell.detail.len() > 700, draw-cell(cell))
    })).flatten(),
  )
})

#let draw-fact(fact) = if fact.style == "code" {
  mono(fact.text)
} else if fact.style == "quote" {
  block(stroke: (left: 1.5pt + muted.lighten(60%)), inset: (left: 7pt), outset: (y: 2pt), fact.text)
} else if fact.style == "prose" {
  let pieces = fact.text.split("`")
  for (place, piece) in pieces.enumerate() { if calc.odd(place) { mono(piece) } else { piece } }
} else {
  fact.text
}

#let draw-facts(part) = {
  set text(size: 8.8pt)
  grid(
    columns: (108pt, 1fr), column-gutter: 10pt, row-gutter: 8pt,
    ..part.items.map(fact => (wrapping(17, text(fill: muted, fact.label)), draw-fact(fact))).flatten(),
  )
}

#let draw-figures(part) = block(breakable: false, grid(
  columns: (1fr,) * calc.clamp(part.items.len(), 1, 5), gutter: 6pt, inset: 9pt, fill: sunken,
  ..part.items.map(figure => {
    set par(spacing: 7pt, leading: 0.5em)
    par(small(figure.label))
    par(text(size: if figure.value.len() > 9 { 11pt } else { 17pt }, weight: "semibold", figure.value))
    for line in (figure.detail, figure.help) { if line != "" { par(small(line)) } }
  }),
))

#let draw-bars(part) = for (bar, width) in part.bars {
  block(breakable: false, spacing: 8pt, {
    text(size: 8.5pt, bar.label + h(1fr) + strong(bar.text))
    block(above: 4pt, width: 100%, fill: sunken, {
      rect(width: calc.clamp(width, 0.4, 100) * 1%, height: 5pt, fill: tone(bar.tone).lighten(20%))
    })
  })
}

#let draw-picture(part) = layout(page => {
  let picture(..size) = image(bytes(part.svg), format: "svg", alt: part.title, ..size)
  let natural = measure(picture())
  picture(width: natural.width * calc.min(1, page.width / natural.width, 540pt / natural.height))
})

#let draw-chart(part) = block(breakable: false, { small(strong(part.title)); draw-picture(part) })

#let draw-text(part) = if part.tone == "gap" {
  block(width: 100%, inset: 8pt, stroke: hairline, radius: 3pt, text(fill: muted, part.text))
} else if part.tone == "note" {
  par(text(size: 8.2pt, fill: muted, part.text))
} else {
  par(part.text)
}

#let draw-blanks(part) = block(above: 34pt, breakable: false, grid(
  columns: (1fr,) * part.labels.len(), column-gutter: 12pt, inset: (top: 4pt), stroke: (top: 0.6pt + muted),
  ..part.labels.map(small),
))

#let drawers = (
  table: draw-table, facts: draw-facts, figures: draw-figures, bars: draw-bars, diagram: draw-picture,
  chart: draw-chart, text: draw-text, blanks: draw-blanks,
)

#let draw-section(section) = {
  let body = {
    if section.title != "" {
      heading(level: 2, { if section.badge != none { badge(section.badge); h(6pt) }; section.title })
    }
    if section.lead != "" { block(sticky: section.parts.len() > 0, text(size: 10pt, section.lead)) }
    for part in section.parts { drawers.at(part.kind)(part) }
  }
  if section.badge == none { return body }
  // A finding is kept on one page if it is short enough to leave no great hole.
  layout(page => block(
    width: 100%, stroke: (left: 2pt + tone(section.badge.tone)), inset: (left: 11pt, y: 3pt),
    breakable: measure(body, width: page.width - 11pt).height > 300pt, body,
  ))
  v(10pt)
}
