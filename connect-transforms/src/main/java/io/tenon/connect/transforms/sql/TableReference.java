package io.tenon.connect.transforms.sql;

import org.jspecify.annotations.Nullable;

/** The relation that FROM names. */
record TableReference(NodeLocation location, Identifier name, @Nullable Identifier alias)
    implements Node {}
