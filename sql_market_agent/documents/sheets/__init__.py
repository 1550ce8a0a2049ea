"""CSV, TSV and Excel files as brokers and sites write them. `reading.read_workbook` is the way in."""
