/** Reads a table in pages, and converts its rows to records. */
@NullMarked
package io.tenon.connect.jdbc.source.read;

import org.jspecify.annotations.NullMarked;
