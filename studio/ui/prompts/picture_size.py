"""The limit on the size of the pictures that models get."""

from dataclasses import replace

from studio.core.limits import MAX_PICTURE_SIDE, MIN_PICTURE_SIDE
from studio.ui.state.document import Document
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import NumberField, ignore, setting


class PictureSizeButton(Button):
    def __init__(self, document: Document) -> None:
        super().__init__("", self._ask, icon="image-size-select-large", look="link")
        self._document = document

    def display(self, has_pictures: bool) -> None:
        self.set_text(f"Picture size: {self._document.scenario.picture_size:,} pixels")
        self.setAccessibleName("Picture size")
        self.setVisible(has_pictures)

    def _ask(self) -> None:
        document, dialog = self._document, Dialog(self, "Picture size")
        size = NumberField("Longest side", MIN_PICTURE_SIDE, MAX_PICTURE_SIDE, 128, ignore)
        size.display(document.scenario.picture_size)

        def store() -> None:
            size.interpretText()
            changed = replace(document.scenario, picture_size=round(size.value()))
            document.edit_scenario("change picture size", changed)

        dialog.accepted.connect(store)
        about = (
            "Larger pictures are scaled down before a model gets them. Your own stay as they are. "
            "Open one to see it as the models get it."
        )
        hint = "Models answer sooner at 512. Small print may need 1,536 or more."
        dialog.present([setting("Longest side, in pixels", hint, size)], "OK", about=about)
        size.setFocus()
        size.selectAll()
