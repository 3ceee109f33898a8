/**
 * The clients with which a plugin reads topics itself, and the classification of their failures.
 */
@NullMarked
package io.tenon.connect.transforms.kafka;

import org.jspecify.annotations.NullMarked;
