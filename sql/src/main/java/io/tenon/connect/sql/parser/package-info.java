/** Parses text into the syntax tree. Only this package uses ANTLR. */
@NullMarked
package io.tenon.connect.sql.parser;

import org.jspecify.annotations.NullMarked;
