package io.tenon.connect.sql.tree;

import org.jspecify.annotations.Nullable;

/** The relation that FROM names. */
public record TableReference(NodeLocation location, Identifier name, @Nullable Identifier alias)
    implements Node {}
