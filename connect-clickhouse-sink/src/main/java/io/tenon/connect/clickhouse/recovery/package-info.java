/**
 * Fenced inserts, and the evidence by which an insert in doubt is resolved. Start with {@code
 * FencedInsertFactory}.
 */
@NullMarked
package io.tenon.connect.clickhouse.recovery;

import org.jspecify.annotations.NullMarked;
