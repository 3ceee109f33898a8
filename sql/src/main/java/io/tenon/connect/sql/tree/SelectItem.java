package io.tenon.connect.sql.tree;

import org.jspecify.annotations.Nullable;

/** One item of a select list. */
public record SelectItem(NodeLocation location, Expression expression, @Nullable Identifier alias)
    implements Node {}
