package io.tenon.connect.sql.operator;

import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.NestedCoercions;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.sql.eval.Arguments;
import io.tenon.connect.sql.eval.BoundExpression;
import io.tenon.connect.sql.eval.CallBinding;
import io.tenon.connect.sql.eval.ParameterType;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;

/** The operator {@code ||}, and the adapter that lets an operation on text take bytes. */
public final class TextOperators {
  private TextOperators() {}

  static BoundExpression concatenate(CallBinding call) {
    return orBytes(
        call,
        c ->
            c.withParameters(ParameterType.AS_TEXT)
                .strict(DataType.STRING, TextOperators::concatenated));
  }

  /** No operand is null, so the result's length is known before it is built. */
  private static String concatenated(Arguments a) {
    long length = 0;
    for (int i = 0; i < a.values.length; i++) {
      length += a.get(i, String.class).length();
    }
    a.context().countSize(length);
    StringBuilder text = new StringBuilder((int) length);
    for (int i = 0; i < a.values.length; i++) {
      text.append(a.get(i, String.class));
    }
    return text.toString();
  }

  /** Lets an operation on text take bytes, by treating each byte as one character. */
  public static BoundExpression orBytes(
      CallBinding call, Function<CallBinding, BoundExpression> onText) {
    if (!call.has(TypeKind.BYTES)) {
      return onText.apply(call);
    } else if (call.has(TypeKind.STRING)) {
      throw call.semanticError("text and bytes do not mix; use TO_BYTES or FROM_BYTES");
    }
    CallBinding text = call;
    for (int i = 0; i < call.operands().size(); i++) {
      Coercion asText =
          value ->
              value instanceof Number
                  ? value
                  : new String(Scalars.toBytes(value), StandardCharsets.ISO_8859_1);
      if (call.type(i).kind() == TypeKind.BYTES || call.type(i).kind() == TypeKind.ANY) {
        text = text.withOperand(i, call.convert(call.operand(i), DataType.ANY, asText));
      }
    }
    BoundExpression result = onText.apply(text);
    Coercion asBytes = value -> ((String) value).getBytes(StandardCharsets.ISO_8859_1);
    return switch (result.kind()) {
      case STRING -> call.convert(result, DataType.BYTES, asBytes);
      case ARRAY ->
          call.convert(
              result, DataType.arrayOf(DataType.BYTES), NestedCoercions.eachElement(asBytes));
      default -> result;
    };
  }
}
