/** Finds the tables to read, and plans each table's read order and the schemas of its records. */
@NullMarked
package io.tenon.connect.jdbc.source.plan;

import org.jspecify.annotations.NullMarked;
