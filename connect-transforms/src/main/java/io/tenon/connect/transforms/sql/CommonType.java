package io.tenon.connect.transforms.sql;

import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.SchemaBuilder;

/** Finds the one type for the branches of a CASE, the elements of an array, and the like. */
final class CommonType {
  private CommonType() {}

  /** The call with every operand cast to their common type. */
  static Call unify(Call call) {
    Type common =
        call.operands().stream().map(Expression::type).reduce(Type.NULL, (a, b) -> of(a, b, call));
    return call.with(
        call.operands().stream()
            .map(operand -> Casts.to(common, operand, call))
            .toArray(Expression[]::new));
  }

  private static Type of(Type left, Type right, Call call) {
    Type a = left.nullable();
    Type b = right.nullable();
    if (a.kind() == Kind.NULL || b.kind() == Kind.NULL || a.equals(b)) {
      return a.kind() == Kind.NULL ? b : a;
    } else if (a.kind().isNumber() && b.kind().isNumber()) {
      return ofNumbers(a, b);
    } else if (a.kind() == b.kind()) {
      return ofOneKind(a, b, call);
    } else if (a.kind().isTemporal() || b.kind().isTemporal()) {
      return a.kind().isTemporal() ? ofTime(a, b, call) : ofTime(b, a, call);
    } else if (isOpen(a, b) || isOpen(b, a)) {
      return Type.ANY;
    }
    throw differ(a, b, call);
  }

  private static boolean isOpen(Type a, Type b) {
    return a.kind() == Kind.ANY || (a.equals(Type.ANY_MAP) && b.kind() == Kind.STRUCT);
  }

  private static Type ofNumbers(Type a, Type b) {
    Kind kind = a.kind().wider(b.kind());
    if (kind != Kind.DECIMAL) {
      return kind == Kind.DOUBLE ? Type.DOUBLE : kind == Kind.INT ? Type.INT : Type.BIGINT;
    } else if (a.scale() == Type.UNKNOWN || b.scale() == Type.UNKNOWN) {
      return Numerics.ofAnyScale(a, b);
    }
    int scale = Math.max(a.scale(), b.scale());
    return Type.decimal(
        a.precision() == Type.UNKNOWN || b.precision() == Type.UNKNOWN
            ? Type.UNKNOWN
            : Math.max(a.precision() - a.scale(), b.precision() - b.scale()) + scale,
        scale);
  }

  private static Type ofOneKind(Type a, Type b, Call call) {
    return switch (a.kind()) {
      case BOOLEAN -> Type.BOOLEAN;
      case STRING -> Type.STRING;
      case BYTES -> Type.BYTES;
      case DATE -> Type.DATE;
      case TIME -> Type.EXACT_TIME;
      case TIMESTAMP -> Type.EXACT_TIMESTAMP;
      case ARRAY -> Type.arrayOf(of(a.member(), b.member(), call));
      case MAP -> Type.mapOf(of(a.key(), b.key(), call), of(a.member(), b.member(), call));
      default -> ofStructs(a, b, call);
    };
  }

  private static Type ofTime(Type time, Type other, Call call) {
    if (other.kind() == Kind.ANY) {
      return time.kind() == Kind.DATE
          ? time
          : time.kind() == Kind.TIME ? Type.EXACT_TIME : Type.EXACT_TIMESTAMP;
    } else if (other.kind() == Kind.STRING
        || (time.kind() == Kind.TIMESTAMP && other.kind() == Kind.DATE)) {
      return time;
    } else if (time.kind() == Kind.DATE && other.kind() == Kind.TIMESTAMP) {
      return other;
    }
    throw differ(time, other, call);
  }

  private static Type ofStructs(Type a, Type b, Call call) {
    SchemaBuilder struct = SchemaBuilder.struct().optional();
    for (Field field : a.fields()) {
      Field other = Members.find(b, call.place(), field.name());
      if (other == null || a.fields().size() != b.fields().size()) {
        throw call.mistake(
            "the STRUCTs have different fields, " + Members.names(a) + " and " + Members.names(b));
      }
      struct.field(
          field.name(), of(Type.of(field.schema()), Type.of(other.schema()), call).schema());
    }
    return Type.of(struct.build());
  }

  private static SqlMistake differ(Type a, Type b, Call call) {
    return call.mistake(
        a.withArticle() + " and " + b.withArticle() + " have no common type; CAST one of them");
  }
}
