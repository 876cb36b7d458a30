// The pages of the PDF report. Its content is the outline of auditor/reports/outline.py.
#import "parts.typ": *

#let report = json(bytes(sys.inputs.outline))

#set document(title: report.name + ": " + report.subject, author: "Byzantine Auditor", date: none)
#set text(font: sans, size: 9.2pt, fill: ink, lang: "en", hyphenate: false, cjk-latin-spacing: none)
#set par(leading: 0.62em, spacing: 10pt)
#set block(spacing: 11pt)
#set page(
  paper: "a4",
  margin: (x: 20mm, top: 22mm, bottom: 22mm),
  header: context if here().page() > 1 and report.caution != "" {
    text(size: 7.5pt, fill: tone("warn"), report.caution)
  },
  footer: context block(width: 100%, stroke: (top: hairline), inset: (top: 6pt), {
    set text(size: 7pt, fill: muted)
    [#report.name · SHA-256 #report.sha256 #h(1fr) Page #counter(page).display("1 of 1", both: true)]
  }),
)
#show heading.where(level: 1): it => block(
  width: 100%, above: 26pt, below: 12pt, sticky: true, stroke: (bottom: 0.8pt + accent), inset: (bottom: 7pt),
  text(size: 14pt, weight: "semibold", {
    if it.numbering != none { text(fill: accent, counter(heading).display()); h(9pt) }
    it.body
  }),
)
#show heading.where(level: 2): it => block(
  above: 17pt, below: 8pt, sticky: true, text(size: 10.5pt, weight: "semibold", it.body),
)
#show: wrapping.with(66)

#let first-page = {
  set heading(outlined: false)
  block(width: 100%, stroke: (bottom: 2pt + accent), inset: (bottom: 11pt), below: 16pt, {
    par(text(fill: accent, weight: "semibold", "Byzantine Auditor · " + report.name))
    let size = if report.subject.clusters().len() > 36 { 14pt } else { 22pt }
    block(above: 13pt, wrapping(36, text(size: size, weight: "bold", report.subject)))
    par(text(fill: muted, report.dateline))
    if report.caution != "" { par(text(fill: tone("warn"), weight: "semibold", report.caution)) }
  })
  let (verdict, ..middle, sign-off) = report.summary.sections
  text(size: 12.5pt, weight: "semibold", verdict.lead)
  draw-section((..verdict, lead: ""))
  for section in (..middle, sign-off) { draw-section(section) }
}

// The summary is one page, however long the names in it.
#layout(page => {
  let whole = block(width: page.width, breakable: false, first-page)
  let fit = page.height / measure(whole).height
  if fit < 1 { scale(fit * 99%, origin: top + left, reflow: true, whole) } else { whole }
})
#pagebreak()

#heading(level: 1, outlined: false)[Contents]
#show outline.entry: set block(above: 9pt)
#outline(title: none, depth: 1)
#heading(level: 1, outlined: false, report.record.title)
#draw-section((..report.record, title: ""))
#pagebreak()

#for chapter in report.chapters {
  heading(level: 1, numbering: "1", wrapping(36, chapter.title))
  for section in chapter.sections { draw-section(section) }
}
