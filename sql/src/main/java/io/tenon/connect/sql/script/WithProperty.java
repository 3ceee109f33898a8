package io.tenon.connect.sql.script;

import io.tenon.connect.sql.tree.NodeLocation;

/**
 * One {@code name = value} of a WITH clause.
 *
 * @param name in upper case
 */
public record WithProperty(NodeLocation location, String name, String value) {}
