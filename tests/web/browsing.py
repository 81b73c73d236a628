"""What a person does on the page."""

from playwright.sync_api import expect


def settled(page):
    """The page takes no change until it shows the last."""
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def press(page, key, tally):
    settled(page)
    page.keyboard.press(key)
    expect(page.locator("#tally")).to_contain_text(tally)
    settled(page)


def click(scope, name, tally=None):
    page = getattr(scope, "page", scope)
    settled(page)
    scope.get_by_role("button", name=name).first.click()
    if tally:
        expect(page.locator("#tally")).to_contain_text(tally)
    settled(page)


def visit(page, view):
    page.locator(f'nav [href="#{view}"]').click()
    expect(page.locator(f"#{view}-view")).to_be_visible()
    settled(page)


def saved(page, name):
    """The path of a download, in the present folder under the name that the page gives it."""
    settled(page)
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    started.value.save_as(path := f"downloaded.{started.value.suggested_filename}")
    return path


def card_of(page, text):
    return page.locator(".group", has=page.get_by_text(text, exact=True))


def row_of(page, identifier):
    return page.locator(".group tbody tr", has=page.locator(".id", has_text=f"#{identifier} "))


def texts_of(card):
    """Those of the first column."""
    return card.locator("tbody td:nth-child(3) .text")
