// One rule for each level of precedence, with loops and no left recursion: a long chain of
// operators then needs no stack, and three tokens decide every choice.
grammar Sql;

options {
  caseInsensitive = true;
  superClass = io.tenon.connect.core.notation.AbstractTypeParser;
}

// Names, numbers, text and types are defined in connect-core, which the converters share.
import Types;

statement
  : SELECT item (',' item)*
    (FROM source=name alias?)?
    (WHERE where=expression)?
    (PARTITION BY keys+=expression (',' keys+=expression)*)?
    (EMIT CHANGES)? ';'? EOF
  ;

standaloneExpression : expression EOF ;

item
  : star='*'
  | expression alias?
  ;

alias : AS name | word | QUOTED ;

expression  : conjunction (OR conjunction)* ;
conjunction : negation (AND negation)* ;
negation    : NOT* concatenation test? ;

test
  : operator=('=' | '!=' | '<>' | '<' | '<=' | '>' | '>=') concatenation  # comparison
  | IS NOT? NULL                                                          # isNull
  | IS NOT? DISTINCT FROM concatenation                                   # isDistinct
  | NOT? IN '(' expressions ')'                                           # in
  | NOT? BETWEEN low=concatenation AND high=concatenation                 # between
  | NOT? LIKE concatenation (ESCAPE TEXT)?                                # like
  ;

concatenation : sum (operators+='||' sum)* ;
sum           : product (operators+=('+' | '-') product)* ;
product       : signed (operators+=('*' | '/' | '%') signed)* ;
signed        : signs+=('+' | '-')* primary step* ;

// A star after a name is the whole of an item; the analyzer refuses it anywhere else.
step
  : arrow=('->' | '.') (anyName | star='*')
  | '[' expression ']'
  ;

primary
  : token=(NUMBER | TEXT | NULL | TRUE | FALSE)                                    # literal
  | word TEXT                                                                      # typedLiteral
  | '(' expression ')'                                                             # parenthesized
  | CASE subject=expression? when+ (ELSE otherwise=expression)? END                # case
  | CAST '(' expression AS castType                                                # cast
  | ARRAY '[' expressions? ']'                                                     # array
  | MAP '(' (expression ':=' expression (',' expression ':=' expression)*)? ')'    # map
  | STRUCT '(' (anyName ':=' expression (',' anyName ':=' expression)*)? ')'       # struct
  | word '(' (expressions | star='*')? ')'                                         # call
  | name                                                                           # column
  ;

when        : WHEN expression THEN expression ;
expressions : expression (',' expression)* ;

castType : type[0] { expecting("the end of the type"); } ')' { expecting(null); } ;

word    : WORD | DECIMAL | STRING | VARCHAR ;
name    : word | QUOTED | BY | CHANGES | EMIT | END | ESCAPE | MAP | PARTITION | STRUCT ;
anyName
  : name | AND | ARRAY | AS | BETWEEN | CASE | CAST | DISTINCT | ELSE | FALSE | FROM | IN | IS
  | LIKE | NOT | NULL | OR | SELECT | THEN | TRUE | WHEN | WHERE
  ;

AND : 'AND' ;
AS : 'AS' ;
BETWEEN : 'BETWEEN' ;
BY : 'BY' ;
CASE : 'CASE' ;
CAST : 'CAST' ;
CHANGES : 'CHANGES' ;
DISTINCT : 'DISTINCT' ;
ELSE : 'ELSE' ;
EMIT : 'EMIT' ;
END : 'END' ;
ESCAPE : 'ESCAPE' ;
FALSE : 'FALSE' ;
FROM : 'FROM' ;
IN : 'IN' ;
IS : 'IS' ;
LIKE : 'LIKE' ;
NOT : 'NOT' ;
NULL : 'NULL' ;
OR : 'OR' ;
PARTITION : 'PARTITION' ;
SELECT : 'SELECT' ;
THEN : 'THEN' ;
TRUE : 'TRUE' ;
WHEN : 'WHEN' ;
WHERE : 'WHERE' ;
