/** Binds buffered records to the columns of their tables, and creates or widens the tables. */
@NullMarked
package io.tenon.connect.core.sink.mapping;

import org.jspecify.annotations.NullMarked;
