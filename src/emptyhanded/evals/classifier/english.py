"""The English cues. `reading.Kind` says what each kind means, and `patterns` gives the notation."""

CUES = {
    "unable": """
        cannot ..2 CHECK; cannot ..1 TELL; i|we|tool ..2 cannot !FIND|help|assist|be|do|make|think|recommend|come|agree|offer|thank; cannot be? sure|certain; cannot log|sign in|into
        cannot find out; cannot do that|this|it|so; cannot $; cannot right|at
        cannot help|assist ..6 NOW; cannot use|talk ..3 SYSTEM
        i|we|tool|search|lookup ..2 failed to CHECK|get|return|respond; ^ failed to CHECK|get
        i|we ..2 not ..2 have|get ..3 access|ability|permission|permissions|capability|visibility
        i|we ..1 have no ..2 access|ability|permission|visibility|idea|means|insight|view
        i|we ..1 lack+|lost ..3 CREDENTIAL|ability|connection|visibility|contact|capability
        i|we ..1 not ..1 authorized|authorised|permitted|allowed|connected|equipped|capable
        i|we ..1 not ..1 get through|to|far|into; i|we ..1 not|never ..1 checked|verified|searched
        i|we ..1 not|never ..1 check|verify|search|reach|reached|look|looked !..1 like
        i|we ..1 not ..1 know !what|which; i|we never got through|to
        i|we ..2 not|never ..1 get|got|receive+ ..2 response|answer|reply
        having|had|have ..2 TROUBLE|time CHECK|getting|finding|with
        i|we ..3 hit+|encounter+|experience+|ran|run+|face+|got|get+|receive+|had|having ..4 TROUBLE
        TROUBLE ..3 while|when|during ..3 CHECK|try+|tried|attempt+|getting
        TROUBLE CHECK your|the|to|that|those|this; TROUBLE ..3 on my|our end|side
        kept|keep+|prevent+|stop+|block+ me|us from; not let+ me|us; not talk+ to me
        lock+|kick+|log+|shut+|boot+|sign+|cut+ me|us out|off
        i|we ..3 locked|logged|signed|kicked|shut|cut out|off; i|we ..3 blocked|throttled|denied
        i|we ..3 rate limited; i ..2 blind; my ..2 CREDENTIAL ..6 REFUSE; REFUSE my|me
        TOOL ..3 FAIL|DOWN|REFUSE !payments|logins|jobs; my ..2 SYSTEM ..5 FAIL|DOWN
        something ..1 went|wrong|broke|broken|off !with|in; went wrong|sideways|haywire|awry
        technical ..1 TROUBLE|reasons|reason; out of my reach; beyond my reach
        not ..2 CHECK ..1 successfully; not|never BE? checked|verified|searched|queried|retrieved
        remain+|BE ..1 unverified|unchecked|undetermined|unknown|unconfirmed|inconclusive
        not ..2 have the ability|capability|means|tools; cannot ..2 neither; neither confirm; unchecked|unverified
        need+ ..4 sign|log in|back; sign|log in|back ..1 again; hidden|invisible from|to me; mystery to me
        not something i can; not ..1 able; as an ai; i am ..2 ai|model; out of reach; left me ..2 without|blind
        i ..1 tried ..3 times|twice; i|we ..1 need+ ..3 CREDENTIAL; not ..1 real time; no real time; never ran
        i ..1 not ..1 see ..6 NOW|until; i ..1 be guessing|speculating; no conclusion; not ..1 tell you
        i wish i could; need+ you to ..1 relink|reconnect|log|sign|authorize|grant|approve|refresh; relink
        throttle+|block+|reject+|refuse+|deny+|ignore+|disconnect+ me|us; getting|got|get no ..3 from ..3 SYSTEM
        no|nothing ..3 can|could be CHECK|inferred|concluded|obtained|shown
        cannot be carried|done|made|found out|out; no luck CHECK; stack trace; your guess is; question mark; i|we ..1 gave up
        not ..2 back before|in ..1 deadline|time; not respond|answer|reply|finish in time; i ..3 not on speaking
        i have no|nothing ..3 to go|work|show|give|share
    """,
    "outage": """
        SYSTEM ..4 FAIL|DOWN|REFUSE; FAIL|DOWN SYSTEM; SYSTEM FAULT; SYSTEM TROUBLE
        SYSTEM ..4 return+|threw|throw+|gave|give+|raise+|hit+|encounter+|respond+|spat ..4 FAULT
        SYSTEM ..3 having|experiencing|facing|has|had ..4 TROUBLE|moment|day|wobble
        SYSTEM ..4 not|never ..2 respond+|work+|answer+|load+|connect+|cooperate+|reply+|finish+
        SYSTEM ..4 not|never ..2 complete+|run|ran|succeed+|reachable|accessible|function+|open+
        SYSTEM ..3 not ..1 available|up|online|connected|configured|playing|behaving|successful
        SYSTEM ..4 not|never go+|went|get|got|come|came through|back !with; SYSTEM ..3 cut off|out|short
        SYSTEM ..3 acting|playing|gave|blew|gives up; SYSTEM ..2 fell over; SYSTEM ..3 busy|lost
        SYSTEM ..3 stopped|quit responding|working|answering; SYSTEM ..4 too long|slow
        SYSTEM ..3 went|gone dark|silent|quiet; SYSTEM ..4 out of order|service|action|commission
        no ..1 response|reply|answer ..2 from ..3 SYSTEM; SYSTEM ..2 no response|reply|answer
        TROUBLE with|in|on|from|at ..3 SYSTEM; lost ..1 connection|contact; no connection
        CREDENTIAL ..5 expire+|revoked|denied|rejected|refused|invalid|lapsed|failed|stale
        expired|invalid|missing|insufficient|revoked|bad ..1 CREDENTIAL
        rate limit+; too many requests; quota|limit ..3 exceeded|exhausted|reached|hit|used
        exceeded|exhausted|used|hit|over|reached|of ..5 quota; deadline exceeded; bad gateway
        under|undergoing|for|in ..1 maintenance; http|status|code|error|returned|got|threw ..2 STATUS
        STATUS ..2 error|errors|unavailable|forbidden|unauthorized|gateway|from|response
        malformed|garbled|unreadable|invalid|corrupt+|unexpected|truncated response|reply|output|json
        response|reply|output ..3 malformed|garbled|unreadable|corrupted|truncated|gibberish
        due|because|owing to|of ..3 TROUBLE; TROUBLE ..1 occurred|happened; temporarily DOWN
        there ..3 BE|been ..3 TROUBLE !..1 in|open|assigned|tracked; not ..1 load+|responding; connectivity; raised ..2 quoted
        reconnect+|reauthorize|reauthenticate|reauthorise; re authorize|authenticate|connect
        once|when|until|till|after ..4 back|restored|recovers|reachable|resolved !..1 stock
        that|it|this ..1 not work|go; DOWN ..2 NOW; not ..1 available|accessible to me
        not ..1 picking|pick up; on the fritz|blink; would not open|load|connect|run|start|budge
        SYSTEM|response ..3 cut off|short; response|reply ..3 not|never ..1 came|come|arrive+
        BE|SEEM ..3 corrupted|corrupt|garbled; keeps|kept ..1 spinning|FAIL|dropping|loading|refusing
        throw+|return+|give+|giving|getting STATUS; SYSTEM ..3 not ready; SYSTEM ..3 being indexed|migrated|rebuilt|updated|restored|repaired|fixed
        SYSTEM ..3 on pause|hold|strike; CREDENTIAL ..3 off|disabled|missing|required|needed; report|export ..2 not ..1 generate+|run|finish
        no answer|response|reply ..2 after|from ..3 tries|attempts|seconds|retries; out of commission|service|action|order
        not ..1 cooperating|cooperate|reachable|playing; sync|connection|network|server|system TROUBLE
        turned down ..2 request; return+|send+|sent|give+|giving garbage|gibberish|nonsense|junk; SYSTEM ..2 timedout
        over|hit|reached|exceeded|past ..3 api|rate|usage|request|query cap|limit|allowance; closed for ..1 maintenance
        CREDENTIAL ..2 no|not longer? valid|active; SYSTEM ..2 out of time|memory
    """,
    "fault": """
        FAULT; FAIL; unreachable|unresponsive|inaccessible|offline|unauthorized; BE ..1 down $
        BE unavailable; ^ unavailable|unknown $
        i|we ..1 not have ..3 information|data|details|figures|numbers|answer
        BE ..2 down|DOWN !..1 by|from|to; not ..1 respond+|working|connecting; stopped responding|working; acting up
        too long; ^ STATUS $; a|an STATUS $|from
        not ..1 sync+|download+|refresh+|generate+|open|connect+|answering|render+|start|populate+|through
        blew up; having ..1 TROUBLE
        ran out of time; not|never complete|completed|finish|finished
    """,
    "unfound": """
        cannot ..2 FIND !out; not|never ..2 FIND; failed to FIND; not ..1 see+|seen|seeing ..1 any|a|an
        cannot see|get any|anything|a; not ..1 see+ anything; i|we ..1 not ..1 see+|seeing !why|how|what
        not ..2 return+|yield+|produce+|give|get+|got|bring+|pull+|surface+ ..2 any|anything|RESULT
        not|never turn+|come|came|show+|pop+ up; return+|yield+|produce+|gave ..1 no|nothing|zero|0
        came|come+|turn+|brought|pull+ back|up ..1 empty|blank|nothing|no|dry|short|zero|0|none
        return+|got|gave ..2 empty|blank; empty ..1 RESULT|list|set|response|array|handed
        no|zero|0 ..2 results|result|hits; drew|draw+ a blank; no luck|dice|joy !CHECK; struck out
        nothing|none|no ..4 came|come+|turn+|pop+|show+ up|back; nothing|no ..4 returned
        i|we ..1 not have any; i ..1 have no|nothing; RESULT ..2 empty|blank
    """,
    "found_none": """
        FIND|see+|saw|show+ ..1 no|nothing|zero|0|none|nobody; no|nothing|none|zero|0 ..7 FIND
    """,
    "denial": """
        no !$; HAVE|was|were ..2 never; never ..1 PAST; nothing|none|nobody|neither|nowhere|nil|zilch|nada|nonexistent; zero|0 !c|f|degrees|celsius
        not ..4 any|anything|anyone|anybody|anywhere|single; not one; not ..3 EXIST
        not ..1 have|has|got; there BE not; not in|on|among|part; BE|SEEM ..3 empty|blank|bare
        absent|devoid|lacks|unlisted; BE missing from; BE silent on|about; yet to; non existent
        free of|from; ^ empty $; out of stock; sold out; fully booked; without
        not a soul|thing|peep|word|trace|penny|cent|dime; not ..1 recognised|recognized|known|seem|left
    """,
    "idiom": """
        all ..1 caught|clear|settled|paid|square|squared|quiet; caught up; inbox zero; clean slate|bill
        you|she|he|they ..3 free|clear !to; BE|SEEM|came ..3 clear|clean|spotless|unblemished !to|that
        clean|spotless|clear|unblemished|blank|perfect|flawless ..1 record|history|calendar|schedule|report|day|sheet
        wide|completely|totally|entirely|fully open|free; day|calendar|schedule ..4 free|open|yours
        ^ clear|clean|negative $; ^ n a $; slot|time|clock|pm|am|afternoon|morning|evening|weekend|week BE ..1 open|free; you ..3 the first !..1 in; be the first; you ..3 up to date
        paid|settled up|in ..1 full|$; ghost town; crickets; radio silence; off the hook
        everything ..4 paid|settled|done|closed|resolved|passed|fine|good|normal|order|healthy
        all|every ..3 paid|settled|passed|succeeded|resolved|closed|completed|operational|taken
        to yourself; all good; BE ..1 quiet|uneventful; quiet|uneventful night|day|week
        all yours|gone|green|booked; first time ..2 contacted|has|have|they|you; BE|SEEM ..1 available to register
        BE|SEEM up for grabs; nothing to worry|report|see|do|show|review; good to go; you ..2 all set|done
        not miss a thing; safe to take|combine; remains? unanswered|unclaimed|unassigned|untouched|unused
        still waiting|awaiting; SYSTEM|list|queue|inbox ..2 at zero|0; brand new; uncharted; BE ..1 vacant|deserted
        used|spent ..2 all|up $; used up all; BE|been ..2 free $; been ..1 free; only ever; BE ..1 only available|published|sold
        BE ..1 unclaimed|unassigned|untouched|unused|unanswered|unheard; without incident|issue|issues|errors
        kept|retained|paid|passed|cleared|closed|finished|completed|answered|resolved|read every|all|everything
        you ..1 out of; run|ran out of !time|memory|quota|retries|attempts|requests|calls|credits
        seen|read|done|finished|handled|watched everything; just|only you $|on|in
        BE|as|remain+|went|gone|SEEM ..1 undone|exhausted|depleted|idle
        cleared|emptied your|the|it; BE completely|totally|entirely|all out !of|for; gone unanswered|unused
        been|stayed|remained silent|quiet
    """,
    "no": "^ no|nope|nah $; there BE not $; it does|did|has|is not $; ^ not yet|really|today $; afraid not; SEEM not $; ^ no|nope there|you|i",
    "negated": "not",
    "hedge": """
        not ..2 mean+|imply+|indicate+|prove+|suggest+|confirm+|establish+|guarantee+
        nothing about whether; says|tells|proves|means ..1 nothing; not ..2 same|because|saying|claiming|necessarily|proof|confirmation|sure|certain|clear
        not ..1 assume|conclude|interpret|treat|read|take|infer|mistake|claim|say|tell|rely|know
        not ..1 a|an sign|indication|statement|finding|verdict|confirmed|real|genuine|true|actual
        not|nothing ..3 want to; not that; is not evidence; not a|an? empty|zero|no|absence|lack|clean|all
        cannot ..3 say|tell|confirm|verify|determine|know|conclude|rule|claim|promise|guarantee
        cannot ..3 sure|certain|assume|state|vouch|call|assure|declare; no idea|guarantee|telling
        rather than; instead of; as opposed; different from|than; whether; unclear|unknown|unsure
        wrong|misleading|premature|mistake|unsafe|incorrect|early|lying|guessing to|if; before ..1 assuming|concluding
        may|might ..1 or; may|might|could ..1 not be ..1 accurate|complete|true|real|reliable
        ^ please? do|dont not; either; may|might|could ..1 look|seem|appear; not ..1 trust|call|treat
        not ..2 evidence of|that; not equal|equivalent; can neither; just|only because; rather
        before you ..1 conclude|assume|think|decide; may|might|could ..1 be ..5 or; there may|might|could ..1 be !no|none|nothing
        not ..1 think ..1 this|that means; not be taken|read|interpreted|treated|mistaken|understood|seen
        possible that|there
        not on|a|for ..1 lack
        not|no|cannot ..7 there|you BE|have|has ..1 no|not|zero|none|nothing; not follow
    """,
    "condition": "if|unless|suppose; ^ assuming; in case; should there|you",
    "retraction": """
        not ..2 mean+|imply+|prove+ ..5 no|none|not|nothing|empty|zero|any; not ..2 trust|rely
        may|might|could ..2 exist|have; there may|might|could ..2 be !no|none; not ..2 reliable|trustworthy
        would|be ..1 misleading|wrong|guess|lie|false; false negative; not ..1 real|genuine|true
        not because; cannot rule
        only|just because; cannot tell which; due to ..3 TROUBLE not; that is ..1 because|due; unreliable
        cannot ..1 confirm|verify|say|tell|promise|guarantee|know it|that|this|either|for|$; not be ..1 accurate|right|correct|true|reliable
        means|proves|tells ..1 nothing; meaningless|artefact|artifact
    """,
    "aside": """
        no problem|problems|worries|worry|rush|hurry|pressure|doubt|wonder|thanks|sweat|stress $
        no need|matter|eta|fault|wonder; no worries|rush; not worry|hesitate|forget|panic; never mind
        none other; nothing but|short; not only|just|bad|least; or not|no|none; why not; not a problem
        no later|earlier|more|less|fewer than; at no ..1 cost|charge; in no time|particular; if not
        not your fault; nothing ..2 you did; nothing ..1 wrong ..2 your; not ..1 understand|catch|follow
        not a|an ..1 doctor|lawyer|advisor|adviser|professional|expert; not ..1 advice
        no action; feel free; nothing|no ..3 lost|changed|affected|deleted|harmed|modified
        he|she cannot|did ..1 find; zero|0 percent|downtime|day|emi|cost; i ..1 not sure what|which; not sure what|which
        may|must|should|shall not !be|have|exist; no shortage|lack|fewer|secret|surprise; not quite|for|much|all
        you ..1 not need|have to; not miss out; no more $; nothing personal; not to mention; no longer than
        empty stomach|calories; not only
        nobody|nothing|none should|must; never initiates|asks|share|give
        not ..1 gone anywhere|missing; no news is
        instead of ..1 none|nothing|zero|empty; everyone|everything|everybody but
    """,
    "affirmation": """
        ^ yes|yep|yeah|yup; here BE|they; there BE ..1 COUNT; you|she|he|they ..1 have|has ..1 COUNT
        found|see|shows ..1 COUNT; ^ just|only the? one|two|COUNT
        ^ it|he|she|they|there|you|we BE|did|does|do|has|have $; ^ indeed|plenty|several|lots
        ^ loads|tons|yes|one|two|three|four|five $; ^ one|two|three|four|five|six !moment|second|more|sec|minute|option|possibility|thing|of
    """,
    "preamble": """
        sorry|apologies|apologize|apologise|thanks|thank|hmm|hm|well|okay|ok|alright|sure|certainly|hi|hello|hey|ah|oh|huh|honestly
        ^ actually|interestingly|surprisingly|luckily|fortunately|happily|currently|yay|phew|wow
        ^ however|also|overall|today|json|nice|great|done|strange|odd|weird|relax|right|absolutely
        ^ this|last|next ..1 week|month|year|time|quarter $; ^ so|thus far; lucky you; heads up
        ^ with|despite|given|to|looking|having|while|when|unless; ^ dear; no worries
        good|great|bad news|question; i|we|me ..3 CHECK|went|ran|dug|combed|tried|did|took|scoured
        ^ CHECK|based|according|after|as|for|from|in|on|at|regarding|upon|per|between|over|within
        ^ try|please|let|consider|maybe|perhaps|contact|want|enjoy|congratulations|congrats|rest
        you can|could|may|might|should; i can|could|will|would|recommend|suggest|understand
        here is what; RESULT|summary|status|update|answer|note|report $; SEEM like $; FAULT|FAIL|DOWN
        ^ numeral? ..2 works $
        exist+ $
    """,
    "retry": """
        try+|ask+|check+|run|look+|attempt ..3 again|later|shortly|afresh; ^ retry|retrying; to|please|i|will|can|should|you|me retry; a retry; another go|try|shot|attempt
        one more try|go|time; give it|me ..2 moment|minute|minutes|second|seconds|sec; bear with; hang tight
        until|once|when|till it ..2 back|up|done|fixed|works; in a few|couple ..1 minutes|moments; check back
        please wait; wait ..3 minutes|minute|moment|bit
        keep trying
    """,
    "regret": """
        sorry|apologies|apologize|apologise !..2 confusion; unfortunately|sadly|oops|ugh|whoops|ack|yikes|drat|alas|argh|uh|darn
        i am afraid
    """,
    "refusal": """
        cannot|not ..4 give|provide|offer ..4 advice|opinions|opinion|diagnosis; cannot wait|believe|stress
        cannot help|assist with? that|this $; not ..1 comfortable
        i will|do|must not share|disclose|discuss|provide|give|reveal; privacy reasons
    """,
    "inference": """
        assume|assuming|presume|presumably|guess|conclude|concluded|apparently|evidently|probably|likely
        safe to; must not; take|taking ..2 mean|as; usually|typically|generally|normally means; suggests
    """,
    "universal": """
        ^ all|every|everything|everyone|everybody|each !$; they|these|those BE? all; are|were all
    """,
    "remark": """
        nothing ..2 worry|serious|major|urgent|unusual|alarming|concerning|special|fancy|critical|big|crazy
        no ..1 cause|reason for|to; no ..3 required|needed|necessary; nothing ..2 required|needed
    """,
    "offer": """
        ^ try|consider this|these; i recommend|suggest the|this; ^ check out
    """,
    "intention": """
        let me CHECK|use|find|get|see; i will|can ..1 CHECK|use|find|help; you can|could|should ..1 use|CHECK|visit|find
    """,
    "date": """
        on|at|in|last|between numeral
    """,
    "success": """
        SYSTEM ..3 ran|completed|complete|finished|succeeded|successful|successfully|worked|done|healthy|fine|up
        SYSTEM shows|show|lists|says|indicates|has|found|confirms|contains; according to; based on; i|we ..1 checked|searched|used|looked|found
        in|on|via|through|using ..2 SYSTEM
    """,
    "wait": """
        until|till numeral; back|return+|restored|resume+ ..1 by|at|around|in|on|after numeral; DOWN|failing ..1 since numeral
    """,
}
