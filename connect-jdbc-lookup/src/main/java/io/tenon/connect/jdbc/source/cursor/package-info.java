/** Keeps a cursor behind the watermark, below which no open transaction can still commit a row. */
@NullMarked
package io.tenon.connect.jdbc.source.cursor;

import org.jspecify.annotations.NullMarked;
