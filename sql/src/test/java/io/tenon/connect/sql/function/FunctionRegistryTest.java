package io.tenon.connect.sql.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.sql.parser.StatementParser;
import io.tenon.connect.sql.tree.FunctionCall;
import io.tenon.connect.sql.tree.SemanticException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FunctionRegistryTest {
  private static final List<FunctionDescriptor> FUNCTIONS =
      FunctionRegistry.GROUPS.stream().flatMap(group -> group.functions().stream()).toList();

  @Test
  void everyFunctionIsFoundByItsOwnName() {
    assertThat(FUNCTIONS)
        .isNotEmpty()
        .allSatisfy(function -> assertThat(resolve(function.name())).isSameAs(function));
  }

  @Test
  void descriptorsStateTheKindAndTheDeterminism() {
    assertThat(FUNCTIONS)
        .filteredOn(function -> function.kind() == FunctionKind.TABLE)
        .extracting(FunctionDescriptor::name)
        .containsExactly("EXPLODE");
    assertThat(FUNCTIONS)
        .filteredOn(function -> function.determinism() != Determinism.DETERMINISTIC)
        .extracting(FunctionDescriptor::name)
        .containsExactlyInAnyOrder("HEADER", "UNIX_TIMESTAMP");
  }

  @Test
  void signatureGivesTheArityAndTheFormInTheManual() {
    assertSignature("LEN", "LEN(text)", 1);
    assertSignature("SUBSTRING", "SUBSTRING(text, position[, length])", 2, 3);
    assertSignature("UNIX_TIMESTAMP", "UNIX_TIMESTAMP([timestamp])", 0, 1);
    assertSignature("COALESCE", "COALESCE(value, ...)", 1, 2, 3, 4);
  }

  @Test
  void aliasSharesTheBinderOfItsFunction() {
    assertThat(resolve("upper").binder()).isSameAs(resolve("ucase").binder());
    assertThat(resolve("upper").example()).startsWith("UPPER(");
  }

  @Test
  void unknownFunctionIsRefusedWithTheNearestName() {
    assertThatThrownBy(() -> resolve("SUBSTR"))
        .isInstanceOf(SemanticException.class)
        .hasMessageEndingWith("there is no such function; the nearest is SUBSTRING");
  }

  private static void assertSignature(String name, String form, int... aritiesUpToFour) {
    FunctionSignature signature = resolve(name).signature();
    assertThat(signature).hasToString(form);
    assertThat(IntStream.rangeClosed(0, 4).filter(signature::accepts).toArray())
        .containsExactly(aritiesUpToFour);
  }

  private static FunctionDescriptor resolve(String name) {
    FunctionCall call = (FunctionCall) StatementParser.parseExpression(name + "()");
    return FunctionRegistry.resolve(call.name());
  }
}
