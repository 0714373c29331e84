"""Reading XML, without ever resolving an entity or fetching a DTD."""

from lxml import etree

from loomcore.files.sources import Source
from loomcore.messages.refusal import Place

Element = etree._Element
MAX_TAGS_AND_ATTRIBUTES = 1_500_000
"""Each of them takes up to 400 bytes of memory."""


def parse_xml(source: Source) -> Element:
    if not source.data.strip():
        raise source.place(1).empty_file()
    if source.data.count(b"<") + source.data.count(b"=") > MAX_TAGS_AND_ATTRIBUTES:
        limit = f"{MAX_TAGS_AND_ATTRIBUTES:,} tags and attributes"
        raise source.place().refusal(f"The XML is over the limit of {limit}. Split it.")
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
    try:
        root = etree.fromstring(source.data, parser)
    except etree.XMLSyntaxError as error:
        message = f"The XML is broken ({error.msg}). Mend that line, or export the file again."
        raise source.place(error.lineno).refusal(message) from error
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():  # type: ignore[union-attr]
        raise source.place(1).refusal("The XML declares entities. Write their text out instead.")
    return root


def place_of(source: Source, element: Element) -> Place:
    return source.place(element.sourceline)  # type: ignore[arg-type]


def attribute(source: Source, element: Element, name: str) -> str:
    if (value := element.get(name)) is None:
        message = f'<{element.tag}> has no "{name}" attribute. Add it.'
        raise place_of(source, element).refusal(message)
    return value
