/** Types and column lists as ksqlDB writes them. */
@NullMarked
package io.tenon.connect.core.notation;

import org.jspecify.annotations.NullMarked;
