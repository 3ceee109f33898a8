package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.value.StructShape;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * An expression that is bound to the types of its input.
 *
 * @param literal its value, if the statement spells that out
 * @param verbatim whether it gives a part of the record as it is, null only where its schema allows
 * @param column the name of the column or the member that it is, or empty
 */
record Expression(
    Type type, Evaluator code, @Nullable Object literal, boolean verbatim, String column) {
  static final Expression NULL = new Expression(Type.NULL, input -> null);

  Expression(Type type, Evaluator code, @Nullable Object literal, boolean verbatim) {
    this(type, code, literal, verbatim, "");
  }

  Expression(Type type, Evaluator code) {
    this(type, code, null, false);
  }

  static Expression of(Type type, Object literal) {
    return new Expression(type, input -> literal, literal, false);
  }

  static Expression verbatim(Type type, Evaluator code) {
    return new Expression(type, code, null, true);
  }

  Expression asColumn(String name) {
    return new Expression(type, code, literal, verbatim, name);
  }

  Kind kind() {
    return type.kind();
  }

  /** The form in which it stands in a field or a collection. */
  Expression stored() {
    if (verbatim) {
      return this;
    } else if (type.schema() == null) {
      return new Expression(type, code.then(Untyped::writable));
    }
    Type nullable = type.nullable();
    if (nullable.equals(type)) {
      return this;
    } else if (requireNonNull(type.schema()).type() != Schema.Type.STRUCT) {
      return new Expression(nullable, code);
    }
    StructShape shape = new StructShape(requireNonNull(nullable.schema()));
    return new Expression(nullable, code.then(struct -> shape.startingWith((Struct) struct)));
  }

  /** Gives the form in which it stands in a map or a list that has no schema. */
  Evaluator untyped() {
    return type.schema() == null ? stored().code : code.then(Untyped.from(type));
  }
}
