"""Reading what a page has loaded, and what its stopwatch has put into `waits`."""

from playwright.sync_api import Page


def waits_ms(page: Page, count: int) -> list[float]:
    page.wait_for_function("(count) => waits.length >= count", arg=count)
    return page.evaluate("waits")


def loaded_bytes(page: Page, part_of_address: str) -> int:
    return page.evaluate(
        """(part) => performance.getEntriesByType("resource")
        .filter(({ name }) => name.includes(part))
        .reduce((sum, entry) => sum + entry.decodedBodySize, 0)""",
        part_of_address,
    )
