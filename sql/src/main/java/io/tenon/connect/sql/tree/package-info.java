/**
 * The syntax tree. Its nodes are immutable records that are compared by content, never by position.
 */
@NullMarked
package io.tenon.connect.sql.tree;

import org.jspecify.annotations.NullMarked;
