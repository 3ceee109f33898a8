/** The operators of GROUP BY, with and without windows. */
@NullMarked
package io.tenon.connect.sql.group;

import org.jspecify.annotations.NullMarked;
