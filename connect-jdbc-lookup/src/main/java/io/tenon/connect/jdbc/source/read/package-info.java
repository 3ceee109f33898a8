/** Reads a table in pages, and buffers each page. */
@NullMarked
package io.tenon.connect.jdbc.source.read;

import org.jspecify.annotations.NullMarked;
