"""A table of plain text that can be read away from its report, and its Markdown."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sitegen.render.board import BoardView
from sitegen.render.caption import Caption, rank_labels, rank_notes, remark
from sitegen.render.language.catalogue import Messages
from sitegen.render.markup import joined
from sitegen.render.text_formats import Markdown


class TableRow(NamedTuple):
    cells: Sequence[str]
    strong: bool = False
    group: int = 0  # a rule parts one from the next
    remark: str = ""  # a sentence that names its model


class Table(NamedTuple):
    """The columns are a rank, a name, and then figures."""

    caption: Caption
    headings: Sequence[str]
    rows: Sequence[TableRow]
    divisible: bool = False  # its figures may be spread over several tables to fit a page


def board_table(board: BoardView, caption: Caption, messages: Messages) -> Table:
    say, measure = messages.text, board.measure
    ranks = rank_labels((row.rank for row in board.rows), messages)
    rows = [
        TableRow(
            [
                rank,
                row.name,
                measure.figure(row.result.value, row.estimated),
                measure.interval(row.result) or messages.nothing,
                *(figure.text for figure in row.figures),
                messages.number(row.items),
            ],
            strong=row.rank == 1,
            group=not row.ranked,
            remark=remark(row.name, row.remarks, messages),
        )
        for rank, row in zip(ranks, board.rows, strict=True)
    ]
    headings = [say("term.rank"), say("term.model"), measure.name, say("export.interval")]
    headings += [*(column.heading for column in board.columns), say("term.items")]
    meanings = [column.meaning for column in board.columns]
    meanings += [say("export.lower", column=side.heading) for side in board.columns if side.lower_is_better]
    notes = [*caption.notes, *meanings, *rank_notes(ranks, messages)]
    return Table(caption._replace(notes=notes), headings, rows)


def markdown(table: Table) -> str:
    write, caption = Markdown(), table.caption

    def line(cells: Iterable[str], strong: bool = False) -> str:
        texts = map(write.paragraph, cells)
        return f"| {' | '.join(f'**{text}**' if strong and text else text for text in texts)} |"

    lines = [line(table.headings), "| ---: | :--- |" + " ---: |" * (len(table.headings) - 2)]
    lines += [line(row.cells, row.strong) for row in table.rows]
    blocks = [
        write.heading(caption.title, 2),
        caption.warning and write.caution(caption.warning),
        write.paragraph(caption.finding),
        "\n".join(lines),
        write.paragraph(joined(caption.notes)),
        write.bullets([row.remark for row in table.rows if row.remark]),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
