"""The limits on items and imports. docs/guides/datasets.md states them."""

MB = 1024 * 1024

MAX_ITEM_BYTES = 8 * MB  # input, expected output and metadata together, as JSON
MAX_FILE_BYTES = 512 * MB
BACKGROUND_IMPORT_BYTES = 2 * MB  # the admin imports a larger file in a job
MAX_IMPORT_ROWS = 1_000_000
MAX_IMPORT_BYTES = 1024 * MB  # all items of one import: cells can share one long string
MAX_COLUMNS = 1_000
# Quoting and escapes make a row longer in its file than its item is.
MAX_ROW_LENGTH = 2 * MAX_ITEM_BYTES + MB
HEADER_SEARCH_ROWS = 50
MAX_HEADER_ROW = 1_000  # when it is chosen

MAX_UNPACKED_BYTES = 1024 * MB
# Past ANY_RATIO_BYTES, a workbook may unpack to at most MAX_UNPACK_RATIO times its own size.
ANY_RATIO_BYTES = 32 * MB
MAX_UNPACK_RATIO = 100
MAX_RECORD_TAGS = 500_000  # XML tags of a workbook that are held in memory at once
MAX_WORKBOOK_RECORDS = 5_000_000  # the rows of a sheet, or the workbook's shared strings
