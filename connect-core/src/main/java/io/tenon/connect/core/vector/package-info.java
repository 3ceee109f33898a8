/** The vectors that hold embeddings, in Debezium's forms and in pgvector's. */
@NullMarked
package io.tenon.connect.core.vector;

import org.jspecify.annotations.NullMarked;
