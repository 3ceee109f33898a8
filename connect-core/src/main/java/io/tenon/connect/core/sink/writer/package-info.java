/** The writer thread, and what both kinds of writer share. */
@NullMarked
package io.tenon.connect.core.sink.writer;

import org.jspecify.annotations.NullMarked;
