/**
 * SQL on records. Text is parsed once into {@link io.tenon.connect.transforms.sql.Node}s, which are
 * bound to each input schema as closures. Where a record has no schema, an operation is bound to
 * the types that its values turn out to have, so one definition serves Structs and maps.
 */
@NullMarked
package io.tenon.connect.transforms.sql;

import org.jspecify.annotations.NullMarked;
