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
 * @param passThrough whether it gives a part of the record as it is, null only where its schema
 *     allows
 * @param column the name of the column or the member that it is, or empty
 */
record BoundExpression(
    DataType type,
    Evaluator evaluator,
    @Nullable Object literal,
    boolean passThrough,
    String column) {
  static final BoundExpression NULL = new BoundExpression(DataType.NULL, context -> null);

  BoundExpression(
      DataType type, Evaluator evaluator, @Nullable Object literal, boolean passThrough) {
    this(type, evaluator, literal, passThrough, "");
  }

  BoundExpression(DataType type, Evaluator evaluator) {
    this(type, evaluator, null, false);
  }

  static BoundExpression of(DataType type, Object literal) {
    return new BoundExpression(type, context -> literal, literal, false);
  }

  static BoundExpression passThrough(DataType type, Evaluator evaluator) {
    return new BoundExpression(type, evaluator, null, true);
  }

  BoundExpression asColumn(String name) {
    return new BoundExpression(type, evaluator, literal, passThrough, name);
  }

  TypeKind kind() {
    return type.kind();
  }

  /** The form in which it stands in a field or a collection. */
  BoundExpression asField() {
    if (passThrough) {
      return this;
    } else if (type.schema() == null) {
      return new BoundExpression(type, evaluator.then(SchemalessValues::writable));
    }
    DataType nullable = type.nullable();
    if (nullable.equals(type)) {
      return this;
    } else if (requireNonNull(type.schema()).type() != Schema.Type.STRUCT) {
      return new BoundExpression(nullable, evaluator);
    }
    StructShape shape = new StructShape(requireNonNull(nullable.schema()));
    return new BoundExpression(
        nullable, evaluator.then(struct -> shape.startingWith((Struct) struct)));
  }

  /** Gives the form in which it stands in a map or a list that has no schema. */
  Evaluator schemaless() {
    return type.schema() == null
        ? asField().evaluator
        : evaluator.then(SchemalessValues.from(type));
  }
}
