/** Checks a syntax tree against the rules of the language, and binds it to the types of a scope. */
@NullMarked
package io.tenon.connect.sql.analyzer;

import org.jspecify.annotations.NullMarked;
