/** Parses types and column lists in ksqlDB's syntax, by the grammar that SQL shares. */
@NullMarked
package io.tenon.connect.core.notation;

import org.jspecify.annotations.NullMarked;
