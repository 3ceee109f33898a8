package io.tenon.connect.sql.function;

import static io.tenon.connect.sql.function.FunctionSignature.signature;

import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.NestedCoercions;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.sql.eval.Arguments;
import io.tenon.connect.sql.eval.ParameterType;
import io.tenon.connect.sql.type.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Functions of JSON text. */
final class JsonFunctions {
  private static final Pattern STEP =
      Pattern.compile(
          "\\G(?:\\.([^.\\[\\]*]++)|\\[(\\d++)]|\\.?\\['([^']*+)']|\\.?\\[\"([^\"]*+)\"])");
  private static final ParameterType PATH =
      ParameterType.parsed("a JSON path", JsonFunctions::path);
  private static final Coercion TEXT = Scalars.TEXT.from(null);

  /** The cost of parsing a character, relative to reading it. */
  private static final long STEPS_PER_CHARACTER = 20;

  static final FunctionGroup GROUP =
      new FunctionGroup("JSON")
          .define(
              signature("EXTRACTJSONFIELD", "json", "path"),
              "The text of what is at a path such as `$.a[0]['b c']`, whose arrays start at 0. Null"
                  + " if nothing is there.",
              "EXTRACTJSONFIELD('{\"a\": [{\"b\": 1.50}]}', '$.a[0].b')",
              call ->
                  call.withParameters(ParameterType.TEXT, PATH)
                      .strict(DataType.STRING, JsonFunctions::extract))
          .define(
              signature("TO_JSON_STRING", "value"),
              "As JSON text. Null gives the text `null`.",
              "TO_JSON_STRING(STRUCT(id := 1, tags := ARRAY['a']))",
              call -> call.calledOnNull(DataType.STRING, a -> write(a, call.type(0))));

  private JsonFunctions() {}

  private static Object write(Arguments a, DataType type) {
    a.context().countSize(RecordSize.of(a.values[0]));
    return a.values[0] == null ? "null" : Json.write(a.value(0), type.schema());
  }

  private static @Nullable Object extract(Arguments a) {
    a.context().countSteps(STEPS_PER_CHARACTER * a.text(0).length());
    Object found = Json.read(a.text(0));
    for (Object step : a.list(1)) {
      if (found instanceof List<?> list && step.toString().matches("\\d{1,9}")) {
        int index = Integer.parseInt(step.toString());
        found = index < list.size() ? list.get(index) : null;
      } else {
        found = found instanceof Map<?, ?> map ? map.get(step) : null;
      }
    }
    a.context().countSize(RecordSize.of(found));
    return NestedCoercions.apply(TEXT, found);
  }

  private static List<String> path(String written) {
    String text = written.strip();
    List<String> steps = new ArrayList<>();
    int end = text.startsWith("$") ? 1 : 0;
    for (Matcher step = STEP.matcher(text).region(end, text.length());
        step.find();
        end = step.end()) {
      IntStream.rangeClosed(1, step.groupCount())
          .mapToObj(step::group)
          .filter(Objects::nonNull)
          .forEach(steps::add);
    }
    if (!text.startsWith("$") || end < text.length()) {
      throw new IllegalArgumentException("it must be $ and then .name, ['name'] or [index] steps");
    }
    return List.copyOf(steps);
  }
}
