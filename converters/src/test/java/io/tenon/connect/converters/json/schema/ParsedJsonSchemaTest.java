package io.tenon.connect.converters.json.schema;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.ConnectType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Schemas that a registry may not accept: odd, huge and random ones. */
class ParsedJsonSchemaTest {
  private static ParsedJsonSchema parse(String text, Map<String, String> references) {
    return new ParsedJsonSchema(text.replace('\'', '"'), references);
  }

  private static Schema translate(String text, Map<String, String> references) {
    return parse(text, references).translate(Amendments.NONE, (type, value) -> null).schema();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {'$ref':'#/$defs/a~1b%20c'}                              | BOOLEAN
          {'$ref':'#flag'}                                         | BOOLEAN
          {'$ref':'lib/n.json'}                                    | INT64
          {'$ref':'https://schemas.example/lib/n.json'}            | INT64
          {'$ref':'urn:lib:n'}                                     | INT64
          {'$ref':'https://schemas.example/absent.json'}           | JSON
          {'$ref':'#/properties/v'}                                | JSON
          {'allOf':[{'type':'number'},{'type':'integer'}]}         | INT64
          {'oneOf':[{'const':1},{'const':2.5},false]}              | FLOAT64
          {'type':'string','anyOf':[{'format':'uuid'},{}]}         | STRING
          {'items':{'$ref':'#/properties/v'}}                      | ARRAY
          {'type':'array','prefixItems':[{'type':'number'}]}       | ARRAY
          {'type':'object','patternProperties':{'(':{'const':1}}}  | MAP
          """)
  void typeOfAProperty(String property, ConnectType type) {
    Schema row =
        translate(
            "{'$id':'https://schemas.example/order.json','$defs':{'a/b"
                + " c':{'$anchor':'flag','type':'boolean'}},'properties':{'v':"
                + property
                + "}}",
            Map.of("lib/n.json", "{\"$id\":\"urn:lib:n\",\"type\":\"integer\"}"));

    assertThat(ConnectType.of(row.field("v").schema())).isEqualTo(type);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          40  | {'properties':{'a':NEXT,'b':NEXT}} | more than 50000 types
          40  | {'oneOf':[NEXT,NEXT]}              | more than 1000 alternatives
          200 | NEXT                               | chains more than 100
          200 | {'properties':{'a':NEXT}}          | nested more than 100
          """)
  void hugeSchemaIsRefused(int count, String definition, String problem) {
    String definitions =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    "'"
                        + i
                        + "':"
                        + definition.replace("NEXT", "{'$ref':'#/$defs/" + (i + 1) + "'}"))
            .collect(joining(","));

    assertThatThrownBy(
            () -> translate("{'$ref':'#/$defs/0','$defs':{" + definitions + "}}", Map.of()))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining(problem);
  }

  @Test
  void anySchemaIsTranslatedOrRefused() {
    Random random = new Random(25);
    int typed = 0;
    for (int i = 0; i < 3000; i++) {
      String text = schema(random, 4);
      try {
        ParsedJsonSchema parsed = parse(text, Map.of());
        Amendments amendments =
            parsed.survey(
                Map.of("a", Map.of("c", List.of(1L)), "b", new BigDecimal("1e40"), "c", 1L), true);
        Schema schema = parsed.translate(amendments, (type, value) -> null).schema();
        assertThat(schema)
            .as(text)
            .isEqualTo(parse(text, Map.of()).translate(amendments, (type, value) -> null).schema());
        typed += schema == null ? 0 : 1;
      } catch (BadRecordException e) {
        assertThat(e).as(text).hasMessageContaining("the registered schema");
      }
    }
    assertThat(typed).isGreaterThan(1000);
  }

  private static String schema(Random random, int depth) {
    List<String> members =
        List.of(
            "'type':'object'",
            "'type':['array','null']",
            "'type':['number','string']",
            "'type':7",
            "'enum':[1,'a',null]",
            "'$ref':'#'",
            "'$ref':'#/properties/a'",
            "'$ref':'#/type'",
            "'$ref':'%'",
            "'$id':'a b'",
            "'required':['a']",
            "'connect.type':'map'",
            "'title':'T'",
            "'default':1",
            "'properties':{'a':@,'b':@}",
            "'properties':{'a':@}",
            "'properties':@",
            "'items':@",
            "'items':[@]",
            "'additionalProperties':@",
            "'oneOf':[@,@]",
            "'anyOf':@",
            "'allOf':[@,@]");
    if (depth == 0) {
      return List.of("true", "false", "{}", "null", "{'type':'integer'}").get(random.nextInt(5));
    }
    String text =
        random
            .ints(1 + random.nextInt(3), 0, members.size())
            .mapToObj(members::get)
            .collect(joining(",", "{", "}"));
    return Pattern.compile("@")
        .matcher(text)
        .replaceAll(at -> Matcher.quoteReplacement(schema(random, depth - 1)));
  }
}
