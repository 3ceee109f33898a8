/** The plans of a SELECT and of one expression, which are bound once for each schema. */
@NullMarked
package io.tenon.connect.sql.plan;

import org.jspecify.annotations.NullMarked;
