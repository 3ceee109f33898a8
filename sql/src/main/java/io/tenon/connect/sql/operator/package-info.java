/** SQL's operators, predicates and constructors. */
@NullMarked
package io.tenon.connect.sql.operator;

import org.jspecify.annotations.NullMarked;
