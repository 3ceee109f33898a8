package io.tenon.connect.core.text;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.List;

/** Diagnoses common mistakes in JSON that was written by hand or built by concatenating strings. */
public final class JsonSyntax {
  private static final List<SyntaxError> USUAL =
      List.of(
          new SyntaxError(JsonReadFeature.ALLOW_TRAILING_COMMA, "a comma after the last item"),
          new SyntaxError(JsonReadFeature.ALLOW_JAVA_COMMENTS, "comments"),
          new SyntaxError(JsonReadFeature.ALLOW_SINGLE_QUOTES, "single quotes"),
          new SyntaxError(JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES, "names without quotes"),
          new SyntaxError(
              JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS,
              "a line break or a tab that is not escaped"));

  /** A mistake, with a factory of parsers that tolerate only that mistake. */
  private record SyntaxError(JsonFactory forgiving, String name) {
    SyntaxError(JsonReadFeature feature, String name) {
      this(
          new JsonFactoryBuilder()
              .enable(feature)
              .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
              .build(),
          name);
    }
  }

  private JsonSyntax() {}

  /**
   * Returns a suffix for the error message about invalid JSON, or an empty string if the mistake is
   * not a common one.
   */
  public static String hint(byte[] bytes, int from, int to) {
    for (SyntaxError mistake : USUAL) {
      if (parses(mistake.forgiving, bytes, from, to)) {
        return "; JSON does not allow " + mistake.name;
      }
    }
    return "";
  }

  private static boolean parses(JsonFactory factory, byte[] bytes, int from, int to) {
    try (JsonParser in = factory.createParser(bytes, from, to - from)) {
      return in.nextToken() != null && in.skipChildren().nextToken() == null;
    } catch (IOException e) {
      return false;
    }
  }
}
