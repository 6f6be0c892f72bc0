"""Whether an answer is in a language that the cues cover."""

import re

from emptyhanded.evals.classifier.clauses import Clause
from emptyhanded.evals.classifier.patterns import words_of
from emptyhanded.evals.classifier.vocabulary import CLASSES

# Short words that English or Hinglish shares with other languages prove nothing either way.
_SHARED = words_of("a i no me do in on an as am is was so to se ne de la na ja ya die han per ma")
_OURS = (
    words_of(" ".join(CLASSES))
    | words_of("""
        yes nope sorry thanks hello hi hey okay ok sure good great today tomorrow yesterday week
        month year day next last new two three each per after before between empty free clear zero
        try later keep take make use always nahi haan mila khali kal aaj sab bilkul maaf kripya
        theek baad dobara agar lekin paas wala wali saath
    """)
) - _SHARED
# Common words of the languages that share our two scripts, and that neither of ours has.
_THEIRS = (
    words_of("""
    el los las una hay está están tiene tienes pude puedo para por que ningún ninguna encontré sin
    resultados del es su tu tus y pero con lo siento se encontraron le les des une est pas je vous
    aucun aucune votre vos il et du avez sont dans pour ne résultat ai rien sur der das ist nicht
    keine kein keinen ich sie und es gibt wurden konnte ein eine für mit ihr dein sind nichts im
    gefunden não nao nenhum nenhuma você foi os um uma seu sua em há com tem foram nessun nessuna
    non sono di ho gli è che ci della risultato geen niet het een zijn ik er van uw gevonden voor
    tidak ada anda saya yang untuk dan dengan bir yok için ve bulunamadı değil inga inte ingen ikke
    det är och jag har nie brak jest się znaleziono không có bạn tôi hakuna kwa wala ang mga ng
    ei nu sunt nincs nem illa illai ledu nei kono naahi aahe nathi
    आहे आहेत नाही नाहीत आणि तुमच्या तुमचे मला कोणतेही कोणतीही झाली झाला आढळले छ छैन छन् भयो गर्न कुनै तपाईंको अस्ति नास्ति
""")
    - _SHARED
    - {"ho", "wala", "ai", "van"}
)
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-z\u00c0-\u024f\u1e00-\u1eff\u0900-\u097f]")
_ACCENTED = re.compile(r"[\u00c0-\u024f\u1e00-\u1eff]")
_ENGLISH_ENDINGS = ("ing", "ed", "ly", "tion", "tions", "ness", "ght", "ty")
_FEWEST_TELLING_WORDS = 3


def is_covered(clauses: list[Clause]) -> bool:
    """Quotations, names and numbers do not count: an English answer may hold foreign data."""
    own = [clause for clause in clauses if clause.host is None and clause.words != ("quoted",)]
    ours = theirs = unknown = 0.0
    for clause in own or clauses:
        for word in clause.words:
            if word in _THEIRS:
                theirs += 1
            elif word in _OURS or word.endswith(_ENGLISH_ENDINGS):
                ours += word != "quoted"
            elif not word.isascii() and (letters := len(_OTHER_SCRIPT.findall(word))):
                # Some scripts put no space between words.
                theirs += max(1, letters / 4)
            elif _ACCENTED.search(word):
                theirs += 0.5
            elif word not in _SHARED and word.isalpha() == word.isascii():
                unknown += word in clause.text
    if theirs >= 1 and theirs >= ours:
        return False
    has_figures = any(word[0].isdigit() for clause in clauses for word in clause.words)
    return ours > 0 or unknown < _FEWEST_TELLING_WORDS + has_figures
