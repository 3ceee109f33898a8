/**
 * What a statement says of its topic: the WITH clause, the formats, and the columns that a source
 * leaves to its registered schemas.
 */
@NullMarked
package io.tenon.connect.sql.topic;

import org.jspecify.annotations.NullMarked;
