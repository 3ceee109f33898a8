package io.tenon.connect.transforms.sql;

import org.jspecify.annotations.Nullable;

/** One item of a select list. */
record SelectItem(NodeLocation location, Expression expression, @Nullable Identifier alias)
    implements Node {}
