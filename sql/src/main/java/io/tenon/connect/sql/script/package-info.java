/** The syntax tree of a script's statements. Their expressions are those of {@code sql.tree}. */
@NullMarked
package io.tenon.connect.sql.script;

import org.jspecify.annotations.NullMarked;
