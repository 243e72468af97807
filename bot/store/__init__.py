"""All SQL, and the records that it keeps."""
